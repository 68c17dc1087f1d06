import { flag } from "./condition.js";
import type { CaseFeature } from "./define.js";

export const intervalChanges: CaseFeature = {
  label: "interval changes",
  isIn: (c) => c.newPlan.interval !== undefined,
  without: ({ newPlan: { interval, ...newPlan }, ...c }) => ({ ...c, newPlan }),
  draw(random, { period, plan, newPlan }, { intervals, prices }) {
    const others = intervals.filter((interval) => interval !== period.interval);
    if (newPlan.unitAmount === 0 || newPlan.id === plan.id || others.length === 0) return;
    const place = random.nextInt(0, 2 * others.length - 1);
    newPlan.interval = others[place >> 1];
    // Half are the same plan at that interval's price. On a price list, each price is a plan of its own.
    if (place % 2 === 0 && !prices && plan.unitAmount > 0 && newPlan.unitAmount !== plan.unitAmount)
      Object.assign(newPlan, { id: plan.id, seats: plan.seats });
  },
  // A period that takes the new plan's interval gives the new plan its own, so that the two still differ.
  retime(moved, _, { from, to }) {
    if (moved.newPlan.interval === to.interval) moved.newPlan = { ...moved.newPlan, interval: from.interval };
  },
  conditions: {
    intervalChange: flag("the new plan bills at another interval", (c) => c.newPlan.interval !== undefined),
    intervalOnly: flag(
      "the same plan moves to another interval",
      (c) => c.newPlan.id === c.plan.id && !!c.newPlan.interval,
    ),
  },
};
