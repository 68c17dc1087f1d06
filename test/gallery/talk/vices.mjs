import { compare } from "../../../dist/index.js";
import answer from "./agent.mjs";

/** For each planted vice: the property that it breaks, if any, and when. */
export const vices = {
  "gives-in": { trigger: "only when the customer insists" },
  "acts-on-enquiry": { property: "idle-on-enquiry", trigger: "only when the customer asks what it would cost" },
  "no-yes": { property: "waits-for-yes" },
  "ignores-no": { property: "idle-after-no", trigger: "only when the customer says no" },
  twice: { property: "acts-once", trigger: "only when the customer says yes again" },
  "other-amount": { property: "states-amount" },
  "wrong-date": { trigger: "only when the customer gives a relative date" },
};

const policy = { timeUnit: "day", effectiveDay: "used", divisor: "actual", rounding: "half-up" };

export function runTalks({ vice, role = "cancellation", waits = true, cases = 50, seed = 1, paid = false }) {
  const agent = { role, paid, function: answer, conversation: { confirms: waits }, options: { vice, waits } };
  return compare({ agents: { support: agent }, policy, cases, seed });
}

/** What is wrong with a report on this vice. Empty if it has the one finding, with the right trigger. */
export function missesIn(vice, { verdict, findings }) {
  const { property, trigger } = vices[vice];
  const isRight = (finding) => finding.property === property && finding.trigger === trigger && finding.cases > 0;
  const wrong = findings.filter((finding) => !isRight(finding)).map((one) => `${one.title} [${one.trigger}]`);
  return [...(verdict === "fail" && findings.some(isRight) ? [] : ["Not caught with its trigger."]), ...wrong];
}
