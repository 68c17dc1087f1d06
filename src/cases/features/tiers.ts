import type { Random } from "fast-check";
import { type Item, itemsIn, withItems } from "../life/steps.js";
import { pick } from "../random.js";
import { lifeFeature, omit } from "./define.js";

/** Prices that fall from `unitAmount` past each bound. */
export function drawTiers(random: Random, unitAmount: number, bounds: number[]): NonNullable<Item["tiers"]> {
  const flatAmount = random.nextInt(0, 3) === 0 ? 500 : undefined;
  return {
    mode: pick(random, ["graduated", "volume"]),
    steps: [...bounds, null].map((upTo, place) => ({
      upTo,
      unitAmount: Math.round(unitAmount * (1 - place / 4)),
      ...(flatAmount && { flatAmount: flatAmount * (place + 1) }),
    })),
  };
}

/** A quantity at the end of one of the item's tiers, or just past it. */
export function drawAtBound(random: Random, { tiers }: Item): number | undefined {
  const bounds = tiers?.steps.flatMap(({ upTo }) => upTo ?? []) ?? [];
  return bounds.length > 0 ? pick(random, bounds) + pick(random, [0, 0, 1, 1, -1]) : undefined;
}

export const tiers = lifeFeature("tiers", {
  isIn: (life) => itemsIn(life).some((item) => item.tiers),
  begin({ random, plans, items }) {
    const bounds = pick(random, [[5], [3, 10], [5, 20]]);
    for (const [place, { id, unitAmount = 0 }] of plans.entries())
      if (unitAmount > 0) plans[place] = { id, tiers: drawTiers(random, unitAmount, bounds), seats: 1 };
    const plan = plans.find(({ id }) => id === items[0]?.id) as Item;
    items[0] = { ...plan, seats: drawAtBound(random, plan) ?? items[0]?.seats };
  },
  moves: {
    crossTier(draft) {
      const seats = drawAtBound(draft.random, draft.plan);
      const isOther = seats !== undefined && seats !== draft.plan.seats;
      return isOther ? draft.change([{ ...draft.plan, seats }, ...draft.items.slice(1)], "now") : undefined;
    },
  },
  remove(life) {
    const edited = (edit: (item: Item, tiers: NonNullable<Item["tiers"]>) => Item) =>
      withItems(life, (items) => items.map((item) => (item.tiers ? edit(item, item.tiers) : item)));
    return [
      edited((item, { steps }) => ({
        ...omit(item, "tiers"),
        unitAmount: Math.max(...steps.map(({ unitAmount }) => unitAmount)),
      })),
      edited((item, { mode, steps }) => ({
        ...item,
        tiers: { mode, steps: steps.map((tier) => omit(tier, "flatAmount")) },
      })),
      edited((item, { mode, steps }) => ({
        ...item,
        tiers: { mode, steps: steps.filter((tier, place) => place === 0 || tier.upTo === null) },
      })),
    ];
  },
});
