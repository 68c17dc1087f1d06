import { sameAmounts } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";

/** Which amounts of an answer are being compared. */
export interface Scope {
  same(one: Amounts, other: Amounts): boolean;
  /** What the customer is left with. */
  gain(amounts: Amounts): number;
}

export const CREDIT: Scope = { same: (one, other) => one.credit === other.credit, gain: ({ credit }) => credit };
export const ALL_AMOUNTS: Scope = { same: sameAmounts, gain: ({ credit, charge, tax }) => credit - charge - tax };

/** How much more the customer is left with by `given` than by `due`. */
export const gapIn = ({ gain }: Scope, given: Amounts, due: Amounts) => gain(given) - gain(due);

/** The widest gap between two answers in any one amount. */
export function distance(one: Amounts, other: Amounts): number {
  const gaps = (["credit", "charge", "tax", "carried"] as const).map((name) => Math.abs(one[name] - other[name]) || 0);
  return Math.max(...gaps);
}
