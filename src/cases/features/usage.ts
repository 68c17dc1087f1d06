import type { Draft, Move } from "../life/draft.js";
import { type Coupon, hasItems, type Item, itemsIn, withItems, withSteps } from "../life/steps.js";
import { pick } from "../random.js";
import { lifeFeature, omit } from "./define.js";
import { drawAtBound, drawTiers } from "./tiers.js";

const ID = "messages";

/** It has tiers only where the plans do. Half of those begin with an allowance that costs nothing. */
function drawMeter(draft: Draft): Item {
  const { random, plans } = draft;
  const unitAmount = pick(random, [2, 5, 10, 25, 120]);
  if (!plans.some(({ tiers }) => tiers)) return { id: ID, unitAmount, metered: true };
  const tiers = drawTiers(random, unitAmount, [pick(random, [50, 100, 500])]);
  if (draft.oneIn(2))
    Object.assign(tiers, {
      mode: "graduated",
      steps: tiers.steps.with(0, { upTo: tiers.steps[0]?.upTo ?? null, unitAmount: 0 }),
    });
  return { id: ID, tiers, metered: true };
}

const use: Move = (draft) => {
  const meter = draft.items.find(({ metered }) => metered);
  const quantity = (meter && draft.oneIn(2) && drawAtBound(draft.random, meter)) || draft.random.nextInt(1, 700);
  return meter && !draft.isPaused ? { operation: "usage", item: meter.id, quantity } : undefined;
};

export const usage = lifeFeature("usage", {
  isIn: (life) => itemsIn(life).some(({ metered }) => metered),
  begin: (draft) => draft.items.push(drawMeter(draft)),
  between: use,
  moves: {
    use,
    repriceUsage(draft) {
      const items = (draft.otherPlan() ?? draft.items).map((item) => (item.metered ? drawMeter(draft) : item));
      return draft.change(items, draft.oneIn(5) ? "period-end" : "now");
    },
  },
  // Systems differ widely on what becomes of a fixed amount that the fees don't use up, and no question asks it.
  adjust({ steps, items }) {
    for (const step of items.some(({ metered }) => metered) ? steps.filter(hasItems) : [])
      if (step.discount && "amount" in step.discount)
        step.discount = { percent: 20, ...omit(step.discount, "amount") } as Coupon;
  },
  remove(life) {
    const unused = withSteps(life, (step) => (step.operation === "usage" ? undefined : step));
    const used = (quantity: number) =>
      withSteps(life, (step) => (step.operation === "usage" ? { ...step, quantity } : step));
    const fees = (items: Item[]) =>
      items.every(({ metered }) => metered) ? items : items.filter(({ metered }) => !metered);
    return [
      withItems(unused, fees),
      ...[100, 1000]
        .map(used)
        .slice(0, life.steps.some((step) => step.operation === "usage" && step.quantity !== 100) ? 2 : 0),
    ];
  },
});
