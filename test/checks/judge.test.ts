import { expect, test } from "vitest";
import { countedChecks } from "../../src/checks/counted-checks.js";
import { expectationsOf } from "../../src/checks/expectations.js";
import { Judge } from "../../src/checks/judge.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { noFit } from "../../src/policy/fit.js";
import { aCase } from "../support/cases.js";
import { causeText, comparisonOf } from "../support/diagnosis.js";
import { creditOff, following } from "../support/run.js";

/** Judges the worked example, with each agent taken to follow the default policy with some changes. */
function judging(functions, policies = [{}, {}], options = {}) {
  const { criteria, record } = comparisonOf(functions, options);
  const agents = policies.map((changes) => {
    const policy = { ...defaultPolicy, ...changes };
    return { fit: { ...noFit, policies: [policy], layout: { settlement: policy.settlement } } };
  });
  const judge = new Judge(expectationsOf({ agents, triggers: [] }, criteria));
  return () => judge.judge(record(aCase(options.case)));
}

const sound = following();
const [unused, thirds] = [{ effectiveDay: "unused" }, { divisor: "365" }];
const refund = { settlement: "refund" };
const toFree = { case: { newPlan: { id: "free", unitAmount: 0, seats: 1 } } };
const withMemo = (request) => sound(request).map((entry) => ({ ...entry, memo: "x" }));
const unbalanced = (request) => [...sound(request), { account: "cash", debit: 1, credit: 0 }];

// biome-ignore format: a table, one row a line
test.each([
  ["equal answers have no cause", [sound, sound], undefined, {}, "matched", {}],
  ["policies that differ raise their question, with its worth", [sound, following(unused)], [{}, unused], {}, "mismatched", { "question effectiveDay": -300 }],
  ["each of two questions has its own worth", [sound, following({ ...unused, ...thirds })], [{}, { ...unused, ...thirds }], {}, "mismatched", { "question effectiveDay": -300, "question divisor": 41 }],
  ["a question that this case doesn't turn on is not raised", [sound, following({ creditBasis: "list" })], [{}, { creditBasis: "list" }], {}, "matched", {}],
  ["a ruling turns the question into a violation", [sound, following(unused)], [{}, unused], { ruled: { effectiveDay: "used" } }, "mismatched", { "ruling 1 effectiveDay": -200 }],
  ["an agent that leaves its policy is blamed alone", [sound, creditOff(40)], undefined, {}, "mismatched", { "unexplained 1 amounts": 40 }],
  ["what both do is shared, and tolerated", [creditOff(40), creditOff(40)], undefined, {}, "matched", { "unexplained shared": 40 }],
  ["until amounts are ruled on", [creditOff(40), creditOff(40)], undefined, { ruled: { rounding: "half-up" } }, "mismatched", { "unexplained shared": 40 }],
  ["other accounts raise a question that is worth nothing", [sound, following(refund)], [{}, refund], toFree, "mismatched", { "question settlement": 0 }],
  ["a field that one agent adds is named", [sound, withMemo], undefined, {}, "mismatched", { "unexplained field:memo": 0 }],
  ["a broken ledger is a violation and no more", [sound, unbalanced], undefined, {}, "mismatched", { "violation 1 balance": 0 }],
  ["an outage is nobody's doing", [sound, () => ({ outcome: "unavailable", message: "down" })], undefined, {}, "errored", {}],
  ["a case that an agent declines is skipped", [sound, () => ({ outcome: "unsupported", message: "no" })], undefined, {}, "skipped", {}],
])("%s", (_, functions, policies, options, outcome, gaps) => {
  const judgement = judging(functions, policies, options)();
  expect(Object.fromEntries(judgement.mismatches.map(({ cause, gap }) => [causeText(cause), gap]))).toEqual(gaps);
  expect(judgement.outcome).toBe(outcome);
});

test("a judgement lists the checks made on its own case, whatever was judged before", () => {
  const judge = judging([sound, unbalanced]);
  const { checks } = judge();
  const failed = checks.flatMap(({ agent, check, held }) => (held ? [] : [[agent, countedChecks([])[check].name]]));
  expect(failed).toEqual([[1, "balance"]]);
  expect(judge().checks).toEqual(checks);
});
