import type { Random } from "fast-check";
import { formatInstant } from "../billing/instant.js";
import { instantAt, localTime } from "../billing/zone.js";
import { type Case, type Interval, planTotal } from "./case.js";
import type { Period } from "./draw-period.js";
import { drawPartOf } from "./draw-price.js";
import type { Feature } from "./features.js";
import { pick } from "./random.js";

export type Extra = (random: Random, draft: Case, period: Period, intervals: readonly Interval[]) => void;

/** How each feature that is off by default adds its field to a case. */
export const extras: Partial<Record<Feature, Extra>> = {
  tax: (random, draft) => {
    draft.tax = { percent: pick(random, [20, 25, 10, 19, 21, 7]), inclusive: random.nextBoolean() };
  },
  unpaidInvoices: (random, draft) => {
    draft.invoice = { status: random.nextBoolean() ? "open" : "void" };
  },
  trials: (random, draft, { timeZone, start, startDay, endDay }) => {
    const lastDay = random.nextInt(0, 3) === 0 ? endDay : random.nextInt(startDay + 1, endDay - 1);
    const instant = instantAt(timeZone, lastDay, localTime(timeZone, start));
    draft.trialEndsAt = lastDay === endDay ? draft.period.end : formatInstant(instant);
  },
  priorCredits: (random, draft) => {
    if (draft.plan.unitAmount > 0) draft.priorCredit = drawPartOf(random, planTotal(draft.plan));
  },
  intervalChanges: (random, draft, _, intervals) => {
    const others = intervals.filter((interval) => interval !== draft.period.interval);
    const isNewPrice = draft.newPlan.unitAmount > 0 && draft.newPlan.id !== draft.plan.id;
    if (isNewPrice && others.length > 0) draft.newPlan.interval = pick(random, others);
  },
  threshold: (random, draft) => {
    // Sized on the case as well, or hardly any total would fall below it.
    const amount = pick(random, [50, 500, 50 + drawPartOf(random, planTotal(draft.plan))]);
    const size = pick(random, [0, amount - 1, drawPartOf(random, amount)]);
    draft.threshold = { amount, carried: random.nextBoolean() ? size : 0 - size };
  },
  priceEdits: (random, draft) => {
    const { unitAmount } = draft.plan;
    draft.billedUnitAmount = drawPartOf(random, unitAmount) + (random.nextBoolean() ? unitAmount : 0);
  },
};

/** Makes the rates that a case has fractional, within the decimal places that a case may have. */
export function addFractions(random: Random, draft: Case): void {
  if (draft.discount && "percent" in draft.discount) draft.discount.percent = pick(random, [12.5, 33.33, 0.5, 17.75]);
  if (draft.tax) draft.tax.percent = pick(random, [8.875, 7.7, 5.5, 9.975]);
}
