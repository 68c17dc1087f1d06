import type { Random } from "fast-check";
import type { Edges } from "./edges.js";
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

/** `drawTie` gives the prices on a rounding boundary. Where the period has no such boundary, any price will do. */
export function drawPrice(random: Random, edge: Edges["price"]): number {
  switch (edge) {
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

export function drawPartOf(random: Random, total: number): number {
  return Math.max(1, Math.floor((total * random.nextInt(1, 90)) / 100));
}
