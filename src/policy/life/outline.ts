import { DAY_SECONDS } from "../../billing/calendar.js";
import { type Case, type Interval, intervalMonths } from "../../cases/case.js";
import { dearestFee, hasItems, itemsIn, type Life, type Step } from "../../cases/life/life.js";

/** The most days that a period can have, even where a billing day overflows. */
export const longestDays = (interval: Interval) => intervalMonths[interval] * 31 + (interval === "week" ? 8 : 4);

/** The longest that a period of the life can be, up to and including the step at `place`. */
export function longestPeriod({ steps }: Life, place = steps.length - 1): number {
  let days = 0;
  for (let index = 0; index <= place; index++) {
    const step = steps[index] as Step;
    if (hasItems(step) && step.interval) days = Math.max(days, longestDays(step.interval));
  }
  return days * DAY_SECONDS;
}

/** A life in the form of one step, by its sizes: its dearest plan, its most seats and its longest period. */
export function outlineOf(life: Life): Case {
  const { id, customer, currencyDecimals, steps, until, metadata } = life;
  const seats = Math.max(1, ...itemsIn(life).map((item) => item.seats ?? 1));
  const plan = { id: steps[0].items[0]?.id ?? "", unitAmount: Math.ceil(dearestFee(life) / seats), seats };
  return {
    id,
    customer,
    period: { start: steps[0].at, end: until, interval: steps[0].interval },
    plan,
    history: [],
    effectiveAt: until,
    newPlan: plan,
    cycleDays: longestPeriod(life) / DAY_SECONDS,
    day: 1,
    currencyDecimals,
    discount: steps.filter(hasItems).find(({ discount }) => discount)?.discount,
    metadata,
  };
}
