import { formatInstant, parseInstant } from "../../billing/instant.js";
import type { CoreCase, Interval } from "../core.js";

export interface Tier {
  /** The last quantity in it. Null for the last tier, which has no end. */
  upTo: number | null;
  unitAmount: number;
  flatAmount?: number;
}

/** One thing on a subscription, priced by `unitAmount` or by `tiers`. A metered one prices its usage, and has no seats. */
export interface Item {
  id: string;
  unitAmount?: number;
  tiers?: { mode: "graduated" | "volume"; steps: Tier[] };
  seats?: number;
  metered?: boolean;
}

/** With no `periods` it never runs out. */
export type Coupon = ({ percent: number } | { amount: number }) & { periods?: number };
export type When = "now" | "period-end";

export type Step = { at: string } & (
  | { operation: "subscribe"; interval: Interval; items: Item[]; trialEndsAt?: string; discount?: Coupon }
  /** `items` is the whole new list. With no `when`, the agent's own rule decides. */
  | { operation: "change"; items: Item[]; interval?: Interval; discount?: Coupon; when?: When }
  | { operation: "cancel"; when: When }
  | { operation: "reactivate" }
  | { operation: "pause" }
  | { operation: "resume" }
  | { operation: "usage"; item: string; quantity: number }
);
export type StepOf<Operation extends Step["operation"]> = Extract<Step, { operation: Operation }>;

/** What a customer did, oldest first. Renewals are not steps: the agent makes them, up to and including `until`. */
export interface Life extends Pick<CoreCase, "id" | "customer" | "currencyDecimals"> {
  steps: [StepOf<"subscribe">, ...Step[]];
  until: string;
  metadata?: unknown;
}

export const hasItems = (step: Step) => step.operation === "subscribe" || step.operation === "change";

/** The price of a quantity of an item, which for one that isn't metered is its seats. */
export function priceOfItem({ unitAmount = 0, tiers, seats = 1 }: Item, quantity = seats): number {
  if (!tiers) return unitAmount * quantity;
  let total = 0;
  let below = 0;
  for (const { upTo, unitAmount: each, flatAmount = 0 } of tiers.steps) {
    if (quantity <= below) break;
    const reached = Math.min(quantity, upTo ?? quantity);
    if (tiers.mode === "graduated") total += (reached - below) * each + flatAmount;
    else total = quantity * each + flatAmount;
    below = reached;
  }
  return total;
}

/** What a whole period of these items costs, apart from usage. */
export function feeOf(items: Item[]): number {
  let total = 0;
  for (const item of items) if (!item.metered) total += priceOfItem(item);
  return total;
}

export const dearestFee = ({ steps }: Life) => Math.max(...steps.filter(hasItems).map(({ items }) => feeOf(items)));

/** The life as far as an instant. */
export function lifeUntil(life: Life, until: string): Life {
  const [first, ...later] = life.steps;
  return { ...life, steps: [first, ...later.filter(({ at }) => parseInstant(at) <= parseInstant(until))], until };
}

/** The life with each step as `edit` leaves it. One that it returns nothing for is dropped. */
export const withSteps = (life: Life, edit: (step: Step, place: number) => Step | undefined): Life => ({
  ...life,
  steps: life.steps.flatMap((step, place) => edit(step, place) ?? []) as Life["steps"],
});

export const withItems = (life: Life, edit: (items: Item[]) => Item[]) =>
  withSteps(life, (step) => (hasItems(step) ? { ...step, items: edit(step.items) } : step));

export const itemsIn = ({ steps }: Life) => steps.filter(hasItems).flatMap(({ items }) => items);

/** The life with each of its instants moved. `move` must keep their order. */
export function withTimes(life: Life, move: (at: number) => number): Life {
  const moved = (at: string) => formatInstant(move(parseInstant(at)));
  const timed = withSteps(life, (step) =>
    "trialEndsAt" in step && step.trialEndsAt
      ? { ...step, at: moved(step.at), trialEndsAt: moved(step.trialEndsAt) }
      : { ...step, at: moved(step.at) },
  );
  return { ...timed, until: moved(life.until) };
}
