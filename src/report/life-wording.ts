import { isDeepStrictEqual } from "node:util";
import { type Interval, moneyOf } from "../cases/case.js";
import { type Coupon, feeOf, hasItems, type Item, type Life, type Step, type StepOf } from "../cases/life/life.js";
import { counted, formatCount, formatLocal, listed } from "./wording.js";

type Money = (amount: number) => string;

const timings = { now: "at once", "period-end": "at the period's end" };

function describeTiers({ mode, steps }: NonNullable<Item["tiers"]>, money: Money): string {
  const tiers = steps.map(({ upTo, unitAmount, flatAmount }) => {
    const prices = [
      (unitAmount || !flatAmount) && `${money(unitAmount)} each`,
      flatAmount && `${money(flatAmount)} flat`,
    ];
    return prices.filter(Boolean).join(" + ") + (upTo === null ? "" : ` up to ${formatCount(upTo)}`);
  });
  return `${mode} tiers: ${tiers.join(", then ")}`;
}

function describeItem({ id, unitAmount = 0, tiers, seats = 1, metered }: Item, money: Money): string {
  if (metered) return `metered ${id} ${tiers ? `(${describeTiers(tiers, money)})` : `at ${money(unitAmount)} a unit`}`;
  if (tiers) return `${counted(seats, "seat")} of ${id} (${describeTiers(tiers, money)})`;
  return seats === 1
    ? `${id} at ${money(unitAmount)}`
    : `${counted(seats, "seat")} of ${id} at ${money(unitAmount)} each`;
}

function describeItems(items: Item[], interval: Interval | undefined, money: Money): string {
  const text = listed(items.map((item) => describeItem(item, money)));
  if (!interval) return text;
  const isOnePrice =
    items.length === 1 && items.every(({ tiers, metered, seats = 1 }) => !tiers && !metered && seats === 1);
  return isOnePrice ? `${text} a ${interval}` : `${text}, billed ${interval}ly`;
}

function describeCoupon(coupon: Coupon, money: Money): string {
  const off = "percent" in coupon ? `${coupon.percent}%` : money(coupon.amount);
  return `with ${off} off${coupon.periods ? ` for ${counted(coupon.periods, "period")}` : ""}`;
}

/** "Adds 2 seats, making 5", where the new list is the old one but for one thing. */
function describeEdit(held: Item[], items: Item[], money: Money): string | undefined {
  const notIn = (others: Item[]) => (item: Item) => !others.some((other) => isDeepStrictEqual(other, item));
  const [[gone, ...moreGone], [come, ...moreCome]] = [held.filter(notIn(items)), items.filter(notIn(held))];
  if (moreGone.length + moreCome.length > 0) return undefined;
  if (!gone) return come ? `Adds ${describeItem(come, money)}` : "Changes to what it already has";
  if (!come) return `Removes ${gone.id}`;
  const added = (come.seats ?? 1) - (gone.seats ?? 1);
  if (added === 0 || !isDeepStrictEqual({ ...gone, seats: 0 }, { ...come, seats: 0 })) {
    return items.length > 1 ? `Swaps ${gone.id} for ${describeItem(come, money)}` : undefined;
  }
  const seats = counted(Math.abs(added), "seat") + (items.length > 1 ? ` of ${come.id}` : "");
  const total = formatCount(come.seats ?? 1);
  return added > 0 ? `Adds ${seats}, making ${total}` : `Removes ${seats}, leaving ${total}`;
}

function describeChange({ items, interval, discount }: StepOf<"change">, held: Item[] | undefined, money: Money) {
  if (discount && !interval && isDeepStrictEqual(held, items)) return "Keeps its plan";
  const edit = held && !interval ? describeEdit(held, items, money) : undefined;
  return edit ?? `Changes to ${describeItems(items, interval, money)}`;
}

/** Given the items that the customer is sure to have `held`, a change says only what it alters. */
export function describeStep(step: Step, life: Life, held?: Item[]): string {
  const money = (amount: number) => moneyOf(life, amount);
  const coupon = hasItems(step) && step.discount && describeCoupon(step.discount, money);
  const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(", ");
  switch (step.operation) {
    case "subscribe": {
      const trial = step.trialEndsAt && `on trial until ${formatLocal(step.trialEndsAt, life.customer.timeZone)}`;
      return joined(`Subscribes to ${describeItems(step.items, step.interval, money)}`, coupon, trial);
    }
    case "change":
      return joined(describeChange(step, held, money), coupon, step.when && timings[step.when]);
    case "cancel":
      return `Cancels ${timings[step.when]}`;
    case "reactivate":
      return "Withdraws the cancellation";
    case "pause":
      return "Pauses";
    case "resume":
      return "Resumes";
    case "usage":
      return `Uses ${formatCount(step.quantity)} of ${step.item}`;
  }
}

/** After a change that an agent may have put off or has `refused`, what the customer holds depends on the agent. */
export function describeSteps(life: Life, refused: number[]): string[] {
  let held: Item[] | undefined;
  let mayBePending = false;
  return life.steps.map((step, index) => {
    const text = describeStep(step, life, held);
    if (step.operation === "change" && step.when !== "now") mayBePending = true;
    if (hasItems(step)) held = mayBePending || refused.includes(index) ? undefined : step.items;
    return text;
  });
}

const stepNouns: Record<Step["operation"], string> = {
  subscribe: "new subscription",
  change: "change",
  cancel: "cancellation",
  reactivate: "reactivation",
  pause: "pause",
  resume: "resumption",
  usage: "usage record",
};

/** "$90.00 a month from 31 Jan 2026, then 2 changes and a cancellation, until 1 May 2026". */
export function describeLife(life: Life): string {
  const [{ at, items, interval }, ...later] = life.steps;
  const local = (instant: string) => formatLocal(instant, life.customer.timeZone);
  const usage = items.some(({ metered }) => metered) ? " plus usage" : "";
  const steps = [...new Set(later.map(({ operation }) => operation))].map((operation) => {
    const { length } = later.filter((step) => step.operation === operation);
    return length === 1 ? `a ${stepNouns[operation]}` : counted(length, stepNouns[operation]);
  });
  const then = steps.length > 0 ? `, then ${listed(steps)},` : "";
  return `${moneyOf(life, feeOf(items))} a ${interval}${usage} from ${local(at)}${then} until ${local(life.until)}`;
}
