import type { Random } from "fast-check";
import type { Edges } from "./edges.js";
import { pick } from "./random.js";

/** A price and a number of days left that put the prorated amount exactly on a rounding boundary. */
export interface Tie {
  price: number;
  left: number;
  /** Whether `left` leaves out the day of the change. */
  dayIsUsed: boolean;
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

/** The smallest price of which `left / of` is a whole number. */
export const wholeStep = (left: number, of: number) => of / greatestDivisor(left, of);

export function isTie(total: number, left: number, of: number): boolean {
  return 2 * ((total * left) % of) === of;
}

/** The usual ways of writing a proration in floating point. */
const FLOAT_ORDERS = [
  (price: number, left: number, of: number) => (price / of) * left,
  (price: number, left: number, of: number) => price * (left / of),
  (price: number, left: number, of: number) => (((price / 100) * left) / of) * 100,
  (price: number, left: number, of: number) => price * (1 - (of - left) / of),
];

type Pair = Omit<Tie, "dayIsUsed">;
const traps = new Map<number, Pair[][]>();

/** For each of those ways, the halves or whole results that it misses in a period of this length. */
function floatTraps(of: number, halves: boolean): Pair[][] {
  const key = halves ? of : -of;
  let found = traps.get(key);
  if (!found) {
    const pairs = Array.from({ length: 600 }, (_, count): Pair => {
      const left = 2 + ((count * 11) % (of - 3));
      return { left, price: (wholeStep(left, of) * (halves ? 2 * count + 41 : 2 * count + 40)) / 2 };
    }).filter(({ price }) => Number.isInteger(price));
    const misses = FLOAT_ORDERS.map((order) =>
      pairs.filter(({ price, left }) => {
        const error = order(price, left, of) - (price * left) / of;
        return halves ? error < 0 : error !== 0;
      }),
    );
    found = misses.filter((some) => some.length > 0);
    traps.set(key, found);
  }
  return found;
}

/**
 * Undefined unless the class of price is a boundary and the period has one. A listed price is kept, and only the day is chosen.
 * `variant` picks between the two kinds of half (even ones round down under half-even), and among the float orders.
 */
export function drawTie(
  random: Random,
  edges: Edges,
  of: number,
  listed: number | undefined,
  variant: number,
): Tie | undefined {
  const { price: kind } = edges;
  if (kind === "floatUsed" || kind === "floatUnused" || kind === "floatWhole") {
    const orders = listed === undefined ? floatTraps(of, kind !== "floatWhole") : [];
    const pairs = orders[variant % orders.length];
    const dayIsUsed = kind === "floatWhole" ? random.nextBoolean() : kind === "floatUsed";
    return pairs && { ...pick(random, pairs), dayIsUsed };
  }
  if ((kind !== "tieUsed" && kind !== "tieUnused") || of % 2 === 1) return undefined;
  const from = edges.position === "halfway" ? of >> 1 : random.nextInt(1, of - 2);
  for (let count = 0; count < of - 2; count++) {
    const left = 1 + ((from - 1 + count) % (of - 2));
    if (!isTie(listed ?? of >> 1, left, of)) continue;
    const step = wholeStep(left, of);
    const price = (step / 2) * (2 * random.nextInt(20, 400) + 1);
    const isRightKind = Math.floor((price * left) / of) % 2 === variant % 2;
    return { price: listed ?? (isRightKind ? price : price + step), left, dayIsUsed: kind === "tieUsed" };
  }
  return undefined;
}
