import { formatInstant } from "../../billing/instant.js";
import { type Case, completeCase } from "../../cases/case.js";
import type { Life, Step } from "../../cases/life/life.js";
import type { Policy } from "../../policy/dimensions.js";
import { asOnePlan } from "../../policy/life/fees.js";
import type { Subscription } from "../../policy/life/subscription.js";
import type { TimedLife } from "../../policy/life/timed.js";
import { walk } from "../../policy/life/walk.js";
import { events, type Facts, settings, type Told } from "./events.js";

/** A step or a renewal, with a bit for each of the `events` that it is and each of the `settings` that it is in. */
export interface Happening {
  events: number;
  settings: number;
}

export interface Situation {
  at: number;
  /** What happens now, and what has up to and including now. */
  now: Happening[];
  soFar: Happening[];
  /** The instant as a case of one step. With no change or cancellation, its new plan is its plan. */
  view(): Case;
  hasChange: boolean;
}

const bitsFor = (table: Record<string, Told>) => {
  const tests = Object.values(table).map(([, holds]) => holds);
  return (facts: Facts) =>
    tests.reduce((bits, holds, place) => (holds(facts, facts.step) ? bits | (1 << place) : bits), 0);
};
const [eventsIn, settingsIn] = [bitsFor(events), bitsFor(settings)];

/** Few are ever looked at, so it only notes where the subscription stands. */
function viewOf({ id, customer, currencyDecimals, metadata }: Life, { subscription, step, inPeriod, at }: Facts) {
  const { period, items, account } = subscription;
  const discount = account.coupon?.isSpent ? undefined : account.coupon?.coupon;
  return () => {
    const plan = asOnePlan(items);
    const ended = step?.operation === "cancel" ? { ...plan, id: "free", unitAmount: 0 } : plan;
    return completeCase({
      id,
      customer,
      currencyDecimals,
      metadata,
      period: { start: formatInstant(period.start), end: formatInstant(period.end), interval: period.cycle.interval },
      plan,
      history: inPeriod.flatMap((one) =>
        one.operation === "change" ? { plan: asOnePlan(one.items), until: one.at } : [],
      ),
      effectiveAt: formatInstant(at),
      newPlan: step?.operation === "change" ? asOnePlan(step.items) : ended,
      discount,
    });
  };
}

/** In order of time: those at which the policy renews or would have, those of the steps, and `also`. */
export function situationsIn(timed: TimedLife, policy: Policy, also?: number): Situation[] {
  const { life, times, until } = timed;
  const situations: Situation[] = [];
  let [taken, now] = [0, [] as Happening[]];
  let telling: Situation["view"] | undefined;
  const factsOf = (subscription: Subscription, step: Step | undefined, at: number): Facts => {
    const earlier = life.steps.slice(0, taken);
    const inPeriod = earlier.filter((_, place) => (times[place] as number) >= subscription.period.start);
    return { subscription, step, earlier, inPeriod, at };
  };
  const note = (facts: Facts) => now.push({ events: eventsIn(facts), settings: settingsIn(facts) });
  const close = (subscription: Subscription, at: number) => {
    const view = telling ?? viewOf(life, factsOf(subscription, undefined, at));
    const soFar = [...(situations.at(-1)?.soFar ?? []), ...now];
    situations.push({ at, now, soFar, view, hasChange: telling !== undefined });
    [now, telling] = [[], undefined];
  };
  walk(timed, policy, {
    before(subscription, step) {
      const facts = factsOf(subscription, step, subscription.account.at);
      note(facts);
      if (step?.operation === "change" || step?.operation === "cancel") telling = viewOf(life, facts);
      if (step) taken++;
    },
    after(at, _, subscription) {
      close(subscription, at);
      // Another policy may renew at a time when nothing happens under this one.
      const other = also ?? (subscription.hasEnded && subscription.period.end <= until ? subscription.period.end : at);
      if (other <= at || other >= Math.min(subscription.renewsAt, times[taken] ?? Infinity)) return true;
      note(factsOf(subscription, undefined, other));
      close(subscription, other);
      return also === undefined;
    },
  });
  return situations;
}
