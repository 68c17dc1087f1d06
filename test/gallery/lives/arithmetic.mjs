import { DAY_MS, wallClockMs } from "../correct-agent.mjs";

export const MONTHS = { week: 0, month: 1, quarter: 3, "half-year": 6, year: 12 };

/** So many intervals after the anchor, on the zone's clocks. A month that is too short ends on its last day. */
export function intervalsAfter(anchorMs, interval, count, timeZone) {
  if (count === 0) return anchorMs;
  const wallMs = wallClockMs(timeZone, anchorMs);
  if (interval === "week") return instantMs(timeZone, wallMs + 7 * count * DAY_MS);
  const wall = new Date(wallMs);
  const [year, month] = [wall.getUTCFullYear(), wall.getUTCMonth() + count * MONTHS[interval]];
  const day = Math.min(wall.getUTCDate(), new Date(Date.UTC(year, month + 1, 0)).getUTCDate());
  return instantMs(timeZone, Date.UTC(year, month, day) + (wallMs % DAY_MS));
}

/** A repeated time is the earlier of the two, and a skipped one moves forward with the clocks. */
function instantMs(timeZone, wallMs) {
  const guesses = [wallMs - DAY_MS, wallMs + DAY_MS].map((near) => wallMs - (wallClockMs(timeZone, near) - near));
  return guesses.find((guess) => wallClockMs(timeZone, guess) === wallMs) ?? guesses[0];
}

export function priceOf({ unitAmount, tiers }, units) {
  if (units === 0) return 0n;
  if (!tiers) return BigInt(unitAmount) * BigInt(units);
  const top = tiers.steps.findIndex(({ upTo }) => upTo === null || units <= upTo);
  const below = tiers.mode === "graduated" && top > 0 ? tiers.steps[top - 1].upTo : 0;
  const tier = tiers.steps[top];
  return priceOf({ tiers }, below) + BigInt(tier.unitAmount) * BigInt(units - below) + BigInt(tier.flatAmount ?? 0);
}

export const feeOf = (items) => items.reduce((sum, item) => sum + priceOf(item, item.seats ?? 0), 0n);

/** Rates are in millionths of a minor unit, so that a discount needs no rounding. */
export const MILLION = 1_000_000n;

export function rateOf(price, coupon) {
  if (coupon?.percent !== undefined) return price * (MILLION - BigInt(Math.round(coupon.percent * 10_000)));
  const left = price - BigInt(coupon?.amount ?? 0);
  return left > 0n ? left * MILLION : 0n;
}

/** In minor units, with halves going up. */
export const shareOf = (rate, part, whole) =>
  Number((2n * rate * BigInt(part) + MILLION * BigInt(whole)) / (2n * MILLION * BigInt(whole)));
