import { DAY_SECONDS } from "../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { feeOf, hasItems, type Item, type Step } from "../../cases/life/life.js";
import { differsInSeatsAlone } from "../../policy/life/fees.js";
import type { Subscription } from "../../policy/life/subscription.js";

// What can happen at an instant of a life, in words that a trigger can use. Stored findings refer to these names, so
// never rename one. Each table has room for 32.

export interface Facts {
  subscription: Subscription;
  step: Step | undefined;
  /** The steps before it, and those of them that are in the current period. */
  earlier: Step[];
  inPeriod: Step[];
  at: number;
}
export type Told = [text: string, holds: (facts: Facts, step: Step | undefined) => unknown];

const is = (operation: Step["operation"], when?: string) => (_: Facts, step: Step | undefined) =>
  step?.operation === operation && (!when || ("when" in step && step.when === when));
const changing =
  (holds: (step: Extract<Step, { operation: "change" }>, held: Item[], facts: Facts) => unknown) =>
  (facts: Facts, step: Step | undefined) =>
    step?.operation === "change" && holds(step, facts.subscription.items, facts);
const fees = (items: Item[]) => items.filter(({ metered }) => !metered).length;
const isChange = ({ operation }: Step) => operation === "change";

// biome-ignore format: a table, one a line, the plainest first
export const events: Record<string, Told> = {
  any: ["a step or a renewal", () => true],
  renewal: ["a renewal", (_, step) => !step],
  subscribe: ["a subscription's start", is("subscribe")],
  change: ["a change", is("change")],
  cancel: ["a cancellation", is("cancel")],
  reactivate: ["a reactivation", is("reactivate")],
  pause: ["a pause", is("pause")],
  resume: ["a resumption", is("resume")],
  usage: ["some usage", is("usage")],
  cancelNow: ["a cancellation at once", is("cancel", "now")],
  cancelLater: ["a cancellation for the period's end", is("cancel", "period-end")],
  end: ["the subscription's end", (facts, step) => !facts.subscription.hasEnded && (step ? is("cancel", "now")(facts, step) : facts.subscription.isCancelling)],
  changeNow: ["a change at once", changing(({ when }) => when !== "period-end")],
  changeLater: ["a change for the period's end", is("change", "period-end")],
  changeUntimed: ["a change that doesn't say when", changing(({ when }) => !when)],
  interval: ["a change of interval", changing(({ interval }, _, { subscription }) => interval && interval !== subscription.interval)],
  coupon: ["a change that brings a coupon", changing(({ discount }) => discount)],
  seats: ["a change of seats", changing(({ items }, held) => differsInSeatsAlone(items[0], held[0]))],
  otherPlan: ["a change of plan", changing(({ items }, held) => items[0]?.id !== held[0]?.id)],
  upgrade: ["an upgrade", changing(({ items }, held) => feeOf(items) > feeOf(held))],
  downgrade: ["a downgrade", changing(({ items }, held) => feeOf(items) < feeOf(held))],
  addItem: ["a change that adds an item", changing(({ items }, held) => fees(items) > fees(held))],
  dropItem: ["a change that drops an item", changing(({ items }, held) => fees(items) < fees(held))],
  back: ["a return to an earlier plan", changing(({ items: [plan] }, held, { earlier }) => plan?.id !== held[0]?.id && earlier.some((one) => "items" in one && one.items[0]?.id === plan?.id))],
  same: ["a change to the same plan and price", changing(({ items }, held) => items[0]?.id === held[0]?.id && feeOf(items) === feeOf(held))],
};

const ageOf = ({ at, earlier: [first] }: Facts) => (first ? at - parseInstant(first.at) : 0);
const itemsAfter = ({ subscription, step }: Facts) =>
  step ? (hasItems(step) ? step.items : []) : (subscription.pending?.items ?? []);
const itemsAround = (facts: Facts) => [...facts.subscription.items, ...itemsAfter(facts)];

/** Of each tiered item, its seats or its usage so far, and its bounds. */
const quantitiesIn = (facts: Facts) =>
  itemsAround(facts).flatMap(({ id, tiers, seats }): [number, number[]][] =>
    tiers
      ? [[seats ?? facts.subscription.account.meters.usageOf(id), tiers.steps.flatMap(({ upTo }) => upTo ?? [])]]
      : [],
  );

/** One that doesn't say when may be waiting, if it is to a cheaper plan and the agent defers those. */
const mayWait = (step: Step, place: number, steps: Step[]) =>
  step.operation === "change" && !step.when && place === steps.findLastIndex(isChange);

// biome-ignore format: a table, one a line, the plainest first
export const settings: Record<string, Told> = {
  ended: ["after the subscription has ended", ({ subscription }) => subscription.hasEnded],
  cancelling: ["while a cancellation is pending", ({ subscription }) => subscription.isCancelling && !subscription.hasEnded],
  pending: ["while a change is pending", ({ subscription }) => subscription.pending],
  trial: ["in a trial or at its end", ({ subscription }) => subscription.isInTrial],
  paused: ["while paused", ({ subscription }) => subscription.pause],
  onRenewal: ["at the instant of a renewal", ({ subscription: { period }, at, earlier }, step) => step && period.start === at && earlier[0]?.at !== step.at],
  sameInstant: ["at the same instant as the step before", ({ earlier }, step) => step && earlier.at(-1)?.at === step.at],
  lastDay: ["in a period's last 24 hours", ({ subscription, at }, step) => step && subscription.period.end - at <= DAY_SECONDS],
  repeated: ["for the second time or later", ({ earlier }, step) => earlier.some(({ operation }) => operation === step?.operation)],
  changed: ["in a period that has had a change", ({ inPeriod }) => inPeriod.some(isChange)],
  resumed: ["in a period in which it was resumed", ({ inPeriod }) => inPeriod.some(({ operation }) => operation === "resume")],
  mayBePending: ["while an earlier change may be waiting", ({ subscription, inPeriod }) => subscription.pending ?? inPeriod.some(mayWait)],
  renewed: ["after the first period", ({ subscription: { period }, earlier }) => formatInstant(period.start) > (earlier[0]?.at ?? "~")],
  halfYearOn: ["half a year or more after the start", (facts) => ageOf(facts) >= 181 * DAY_SECONDS],
  yearOn: ["a year or more after the start", (facts) => ageOf(facts) >= 365 * DAY_SECONDS],
  seventh: ["in the seventh period or later", ({ subscription }) => subscription.period.place >= 6],
  thirteenth: ["in the thirteenth period or later", ({ subscription }) => subscription.period.place >= 12],
  discounted: ["under a coupon", ({ subscription: { account } }) => account.coupon && !account.coupon.isSpent],
  couponEnds: ["with a coupon that runs out", ({ earlier }) => earlier.some((one) => "discount" in one && one.discount?.periods)],
  spent: ["after a coupon has run out", ({ subscription }) => subscription.account.coupon?.isSpent],
  used: ["with usage to be billed", ({ subscription }) => !subscription.account.meters.isEmpty],
  severalItems: ["with several items", (facts) => fees(facts.subscription.items) > 1 || fees(itemsAfter(facts)) > 1],
  tiered: ["with tiers", (facts) => quantitiesIn(facts).length > 0],
  laterTier: ["with a quantity past the first tier", (facts) => quantitiesIn(facts).some(([quantity, [first = Infinity]]) => quantity > first)],
  onBound: ["with a quantity on a tier's bound", (facts) => quantitiesIn(facts).some(([quantity, bounds]) => bounds.includes(quantity))],
  graduated: ["with graduated tiers", (facts) => itemsAround(facts).some(({ tiers }) => tiers?.mode === "graduated")],
  volume: ["with volume tiers", (facts) => itemsAround(facts).some(({ tiers }) => tiers?.mode === "volume")],
};
