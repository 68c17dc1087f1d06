import type { Coupon, Item } from "ledgerdiff";

/** A rate is held in parts of a coin, so that a percentage off is exact until the rate is prorated. */
const PARTS = 100_000_000n;

export const isMetered = (item: Item) => "metered" in item && item.metered === true;

export const seatsOf = (item: Item) => ("seats" in item ? (item.seats ?? 0) : 0);

export function costOf(item: Item, quantity: number): bigint {
  if (!("tiers" in item && item.tiers))
    return BigInt(("unitAmount" in item && item.unitAmount) || 0) * BigInt(quantity);
  let [cost, counted] = [0n, 0];
  for (const { upTo, unitAmount, flatAmount = 0 } of item.tiers.steps) {
    if (counted >= quantity) break;
    const reached = Math.min(quantity, upTo ?? quantity);
    cost =
      item.tiers.mode === "volume"
        ? BigInt(unitAmount) * BigInt(quantity) + BigInt(flatAmount)
        : cost + BigInt(unitAmount) * BigInt(reached - counted) + BigInt(flatAmount);
    counted = reached;
  }
  return cost;
}

/** The fee for a whole period, in `PARTS`. */
export function rateOf(items: readonly Item[], coupon: Coupon | undefined): bigint {
  const list = items.reduce((sum, item) => sum + costOf(item, seatsOf(item)), 0n);
  if (!coupon) return list * PARTS;
  if ("percent" in coupon) return list * (PARTS - BigInt(Math.round(coupon.percent * 1_000_000)));
  return list > coupon.amount ? (list - BigInt(coupon.amount)) * PARTS : 0n;
}

/** In whole coins, with halves going up. */
export function prorate(rate: bigint, secondsLeft: number, periodSeconds: number): bigint {
  const divisor = PARTS * BigInt(periodSeconds);
  return (rate * BigInt(secondsLeft) + divisor / 2n) / divisor;
}
