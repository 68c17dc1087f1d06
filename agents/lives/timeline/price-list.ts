import type { Item } from "ledgerdiff";

export const sum = (amounts: bigint[]) => amounts.reduce((total, amount) => total + amount, 0n);

/** A plain price is a single tier without a ceiling. */
function tiersOf(item: Item) {
  if ("tiers" in item && item.tiers) return item.tiers;
  const unitAmount = "unitAmount" in item ? (item.unitAmount ?? 0) : 0;
  return { mode: "volume", steps: [{ upTo: null, unitAmount, flatAmount: 0 }] };
}

export function listPrice(item: Item, units: number): bigint {
  const { mode, steps } = tiersOf(item);
  return sum(
    steps.map((tier, index) => {
      const [floor, ceiling] = [steps[index - 1]?.upTo ?? 0, tier.upTo ?? Infinity];
      if (units <= floor || (mode === "volume" && units > ceiling)) return 0n;
      const priced = mode === "volume" ? units : Math.min(units, ceiling) - floor;
      return BigInt(priced) * BigInt(tier.unitAmount) + BigInt(tier.flatAmount ?? 0);
    }),
  );
}

/** Equal for two items that are billed alike, in whatever order their fields were written. */
export function signatureOf(item: Item): string {
  const { mode, steps } = tiersOf(item);
  const tiers = steps.map(({ upTo, unitAmount, flatAmount }) => [upTo, unitAmount, flatAmount ?? 0]);
  return JSON.stringify([item.id, seatCount(item), mode, tiers]);
}

/** A metered item has none. */
export const seatCount = (item: Item) => ("seats" in item ? item.seats : undefined);
