import { hasItems, type Step } from "../life/steps.js";
import { pick } from "../random.js";
import { flag } from "./condition.js";
import type { CaseFeature, With } from "./define.js";
import { type Discounted, percentOff } from "./discounts.js";
import type { tax } from "./tax.js";

const PERCENTS_OFF = [12.5, 33.33, 0.5, 17.75];
const percentsIn = (steps: Step[]) =>
  steps.filter(hasItems).flatMap(({ discount }) => (discount && "percent" in discount ? discount : []));

export const fractionalRates: CaseFeature<Discounted & With<"tax", typeof tax.schema>> = {
  label: "fractional percentages",
  isIn: (c) => !Number.isInteger(c.tax?.percent ?? 0) || !Number.isInteger(percentOff(c) ?? 0),
  // These stay within the decimal places that each schema allows.
  adjust(random, { discount, tax }) {
    if (!random.nextBoolean()) return;
    if (discount && "percent" in discount) discount.percent = pick(random, PERCENTS_OFF);
    if (tax) tax.percent = pick(random, [8.875, 7.7, 5.5, 9.975]);
  },
  overLives: {
    isIn: ({ steps }) => percentsIn(steps).some(({ percent }) => !Number.isInteger(percent)),
    adjust({ random, steps }) {
      for (const coupon of percentsIn(steps)) if (random.nextBoolean()) coupon.percent = pick(random, PERCENTS_OFF);
    },
  },
};

export const fractionalRate = flag("a percentage has a fraction", fractionalRates.isIn);
