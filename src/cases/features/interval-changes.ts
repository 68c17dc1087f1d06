import { pick } from "../random.js";
import { flag } from "./condition.js";
import type { CaseFeature } from "./define.js";

export const intervalChanges: CaseFeature = {
  label: "interval changes",
  isIn: (c) => c.newPlan.interval !== undefined,
  without: ({ newPlan: { interval, ...newPlan }, ...c }) => ({ ...c, newPlan }),
  draw(random, draft, { intervals }) {
    const others = intervals.filter((interval) => interval !== draft.period.interval);
    const isNewPrice = draft.newPlan.unitAmount > 0 && draft.newPlan.id !== draft.plan.id;
    if (isNewPrice && others.length > 0) draft.newPlan.interval = pick(random, others);
  },
  // A period that takes the new plan's interval gives the new plan its own, so that the two still differ.
  retime(moved, _, { from, to }) {
    if (moved.newPlan.interval === to.interval) moved.newPlan = { ...moved.newPlan, interval: from.interval };
  },
  conditions: {
    intervalChange: flag("the new plan bills at another interval", (c) => c.newPlan.interval !== undefined),
  },
};
