import { drawPrice } from "../draw-price.js";
import type { Draft } from "../life/draft.js";
import { hasItems, type Item, itemsIn, withItems } from "../life/steps.js";
import { pick } from "../random.js";
import { lifeFeature } from "./define.js";

const IDS = ["support", "storage"];

const isAddOn = (item: Item, place: number) => place > 0 && !item.metered;
const withoutLast = (items: Item[]) => items.filter((_, place) => place !== items.findLastIndex(isAddOn));

/** One that was held before comes back at its old price. */
function drawAddOn({ random, lists, items, earlier }: Draft): Item[] {
  const id = IDS.find((one) => items.every((item) => item.id !== one));
  const unitAmount = lists.prices ? pick(random, lists.prices) : drawPrice(random, pick(random, ["round", "retail"]));
  return id ? [earlier.flat().find((item) => item.id === id) ?? { id, unitAmount, seats: 1 }] : [];
}

export const addOns = lifeFeature("add-ons", {
  isIn: ({ steps }) => steps.some((step) => hasItems(step) && step.items.filter(({ metered }) => !metered).length > 1),
  begin(draft) {
    for (let count = pick(draft.random, [0, 1, 1, 1, 2]); count > 0; count--) draft.items.push(...drawAddOn(draft));
  },
  moves: {
    addAddOn(draft) {
      const added = drawAddOn(draft);
      return added.length > 0 ? draft.change([...draft.items, ...added]) : undefined;
    },
    /** Now and then with a change of plan, which hides the loss of it. */
    dropAddOn(draft) {
      const items = (draft.oneIn(2) && draft.otherPlan()) || draft.items;
      return items.some(isAddOn) ? draft.change(withoutLast(items), draft.oneIn(5) ? "period-end" : "now") : undefined;
    },
  },
  remove: (life) => [
    withItems(life, (items) => items.filter((item, place) => !isAddOn(item, place))),
    ...[...new Set(itemsIn(life).map(({ id }) => id))].map((id) =>
      withItems(life, (items) => items.filter((item, place) => item.id !== id || !isAddOn(item, place))),
    ),
  ],
});
