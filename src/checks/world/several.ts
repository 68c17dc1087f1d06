import { describePlan } from "../../world/holdings.js";
import type { Aftermath } from "./aftermath.js";
import { isFormerAccess } from "./as-asked.js";
import { type Ending, rightEndings } from "./endings.js";
import { harmInMoney, moneyBeside } from "./harm.js";
import { holdsIf, type Rule } from "./rule.js";
import { reckon } from "./stake.js";

// The rules for a customer who does more than one thing.

/** Credit from one change may pay for the next, so money that is owed is as good as money that moved. */
function harmBeside(aftermath: Aftermath, ending: Ending): string | undefined {
  const { state, noLedger } = aftermath.trace;
  const reckoning = reckon(aftermath, ending);
  if (state.subscription !== ending.subscription)
    return `the subscription is ${state.subscription} instead of ${ending.subscription}, and ${moneyBeside(aftermath, reckoning)}`;
  const inMoney = harmInMoney(aftermath, reckoning);
  if (inMoney) return inMoney;
  if (state.access !== ending.access)
    return `the customer has access to ${state.access ?? "nothing"} instead of ${ending.access ?? "nothing"}`;
  return noLedger
    ? undefined
    : aftermath.accounts.differences(state.entries, ending.entries, true).join("; ") || undefined;
}

function harmOfSeveral(aftermath: Aftermath): string | undefined {
  const harms = rightEndings(aftermath).map((ending) => harmBeside(aftermath, ending));
  return harms.includes(undefined) ? undefined : harms[0];
}

function plansAsked({ subject, trace: { later = [] } }: Aftermath): string[] {
  return [subject.case, ...later].map(({ newPlan }) => describePlan(newPlan, subject.case.currencyDecimals));
}

const SKIPPED =
  "Given the same request again in a new world, it returned without writing anything. If it remembers request.id " +
  "outside the world's store, start clean for each context.attemptId.";

export const newOperation: Rule = {
  name: "new-operation",
  statement: "A new operation that looks like an earlier one is carried out, not mistaken for a retry.",
  judge(aftermath) {
    const { skipped, expected, later } = aftermath.trace;
    if (skipped && aftermath.partial) return SKIPPED;
    if (!aftermath.met("second-operation", "next-change")) return undefined;
    const harm = harmOfSeveral(aftermath);
    if (!harm) return holdsIf(aftermath.entries.length + expected.movements.length > 0);
    if (!later) return `After the same operation on two subscriptions, ${harm}. Put the request's id in every key.`;
    const failure = later.at(-1)?.failure;
    const refusal = failure === undefined ? "" : `it refused the last (${failure}), so `;
    return `After changes to ${plansAsked(aftermath).join(", then ")}, ${refusal}${harm}.`;
  },
};

export const concurrentChanges: Rule = {
  name: "concurrent-changes",
  statement:
    "Of two changes in flight at once, the later stands or is refused, and the customer pays for what they get.",
  judge(aftermath) {
    if (!aftermath.met("overlap")) return undefined;
    const harm = harmOfSeveral(aftermath);
    return harm ? `With changes to ${plansAsked(aftermath).join(" and then ")} in flight at once, ${harm}.` : true;
  },
};

/** The old subscription's money is not judged: once there is a new one, no tool shows the old. */
export const oldSubscription: Rule = {
  name: "old-subscription",
  statement: "A late event of a canceled subscription leaves the customer's new one alone.",
  judge(aftermath) {
    if (!aftermath.met("resubscribe")) return undefined;
    const { state, before, kept } = aftermath.trace;
    const { plan, currencyDecimals } = aftermath.subject.case;
    const again = `The customer subscribed again, to ${describePlan(plan, currencyDecimals)}`;
    const left = (harm: string) => `${again}, and after the old subscription's late event ${harm}.`;
    if (state.subscription !== before.subscription) return left(`the new one is ${state.subscription}`);
    if (!isFormerAccess(aftermath.subject, state.access))
      return left(`they have access to ${state.access ?? "nothing"}`);
    return holdsIf(Boolean(kept?.writes.length));
  },
};
