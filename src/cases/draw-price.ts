import type { Random } from "fast-check";
import type { Aim } from "./aim.js";
import type { Discount } from "./case.js";
import { isTie } from "./draw-tie.js";
import { pick } from "./random.js";

/** Keeps a total times a number of days, and times a percentage, exact in an agent that uses doubles. */
export const TOTAL_MAX = 2 ** 34;

const ROUND = [1000, 2000, 3000, 5000, 6000, 9000, 10_000, 12_000, 30_000, 120_000];
/** Each of these is inexact once it is divided by 100. */
const RETAIL = [115, 435, 499, 820, 999, 1005, 1299, 1499, 1995, 1999, 2999, 4995, 9999, 24_995, 34_948];

export function anyPrice(random: Random): number {
  const size = 1 << random.nextInt(7, 23);
  return size + random.nextInt(0, size - 1);
}

/** A boundary that the period has no room for becomes any price. */
export function drawPrice(random: Random, aim: Aim["price"]): number {
  switch (aim) {
    case "round":
      return pick(random, ROUND);
    case "retail":
      return pick(random, RETAIL);
    // A tie for an agent that first rounds the share of the period to a few decimals.
    case "halfPower":
      return 5 * 10 ** random.nextInt(1, 8) * pick(random, [1, 3, 7]);
    case "tiny":
      return random.nextInt(1, pick(random, [3, 99]));
    case "zero":
      return 0;
    case "huge":
      return 2 ** 31 + random.nextInt(0, 2 ** 31 - 1) * random.nextInt(1, 3);
    default:
      return anyPrice(random);
  }
}

export function drawDiscount(
  random: Random,
  aim: Aim["discount"],
  total: number,
  newTotal: number,
): Discount | undefined {
  switch (aim) {
    case "none":
      return undefined;
    case "percent":
      return { percent: pick(random, [10, 15, 20, 25, 33, random.nextInt(1, 99)]) };
    case "percentTie":
      return { percent: [50, 25, 10, 5, 15].find((percent) => isTie(total, percent, 100)) ?? 50 };
    case "amount":
      return { amount: total > 1000 && random.nextBoolean() ? 500 : drawPartOf(random, total) };
    case "edgePercent":
      return { percent: pick(random, [1, 1, 99]) };
    // It covers the cheaper of the two plans, and not the other.
    case "betweenPlans":
      return { amount: Math.max(1, Math.floor((total + newTotal) / 2)) };
    case "wholePercent":
      return { percent: 100 };
    case "wholeAmount":
      return { amount: Math.max(1, total + pick(random, [0, 500])) };
  }
}

export function drawPartOf(random: Random, total: number): number {
  return Math.max(1, Math.floor((total * random.nextInt(1, 90)) / 100));
}
