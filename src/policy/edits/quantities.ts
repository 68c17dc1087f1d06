import { anchoredDay, civilDate, DAY_SECONDS, dayNumber } from "../../billing/calendar.js";
import { parseInstant } from "../../billing/instant.js";
import { instantAt, localTime, offsetSeconds } from "../../billing/zone.js";
import { type Interval, intervalMonths, type Plan, planTotal } from "../../cases/case.js";
import type { Policy } from "../dimensions.js";
import type { Terms } from "../terms.js";
import type { Line, SlotKind } from "./slots.js";

/** Where an edit acts: on which case and line, and beside which amount for the other line. */
export interface Place extends Pick<Terms, "source" | "span"> {
  line: Line;
  policy?: Policy;
  otherLine?: number | undefined;
}

interface Quantity {
  /** `factor` is for what a figure can be multiplied by. */
  kind: SlotKind | "factor";
  text: string;
  /** Undefined where the case has no such thing, and the edit then does nothing. */
  read(place: Place): number | undefined;
  /** A unit, of which there may be any number. Of the others there is one, or a percentage if they are `divisible`. */
  isUnit?: boolean;
  divisible?: boolean;
  /** It is there only in a period of this interval. */
  interval?: Interval;
  /** For a factor that no decimal gives: in how many parts it is exact. */
  parts?(place: Place): number;
}

const unit = (kind: SlotKind, text: string, read: Quantity["read"]): Quantity => ({ kind, text, read, isUnit: true });
const value = (kind: Quantity["kind"], text: string, read: Quantity["read"]): Quantity => ({ kind, text, read });
const price = (text: string, read: Quantity["read"]): Quantity => ({ kind: "money", text, read, divisible: true });

const planOf = ({ source, line }: Place) => (line === "credit" ? source.plan : source.newPlan);
const totalOf = (plan: Plan | undefined) => plan && planTotal(plan);
const changedAt = ({ source }: Place, index: number) => {
  const until = source.history.at(index)?.until;
  return until === undefined ? undefined : parseInstant(until);
};
const percentOff = ({ source: { discount } }: Place) =>
  discount && "percent" in discount ? discount.percent : undefined;
const amountOff = ({ source: { discount } }: Place) => (discount && "amount" in discount ? discount.amount : undefined);
const mapped = (number: number | undefined, map: (number: number) => number) =>
  number === undefined ? number : map(number);

const discounted = (place: Place, plan: Plan | undefined) =>
  mapped(totalOf(plan), (total) => Math.max(0, total - (amountOff(place) ?? (total * (percentOff(place) ?? 0)) / 100)));
/** The least or the greatest of some figure, over the plans that were held in the period. */
const amongHeld =
  (pick: typeof Math.min, read: (plan: Plan) => number) =>
  ({ source: { plan, history } }: Place) =>
    history.length > 0 ? pick(read(plan), ...history.map((held) => read(held.plan))) : undefined;
const seatsAdded = ({ source: { plan, newPlan = plan } }: Place) => Math.max(0, newPlan.seats - plan.seats);

const includedRate = ({ source: { tax } }: Place) => (tax?.inclusive ? tax.percent : undefined);
const taxParts = ({ source: { tax } }: Place) => 1e6 + Math.round((tax?.percent ?? 0) * 1e4);

/** As `anchoredDay`, but from the last day of one month it comes to the last day of the other. */
const lastToLast =
  (from: number): typeof dayNumber =>
  (year, month, day) =>
    anchoredDay(year, month, civilDate(from + 1).day === 1 ? 31 : day);

/** The days in so many months from a date, forward or back, as `toDay` adds months. */
function intervalFrom(from: number, months: number, toDay = anchoredDay): number | undefined {
  const { year, month, day } = civilDate(from);
  return months === 0 ? undefined : Math.abs(toDay(year, month + months, day) - from);
}
const monthsOf = ({ source, span, line }: Place) =>
  line === "charge" && source.newPlan?.interval ? intervalMonths[source.newPlan.interval] : span.months;
/** The interval of the period that a line is a share of. */
const sharedInterval = ({ source: { period, newPlan }, line, policy }: Place): Interval =>
  line === "charge" && newPlan?.interval && policy?.intervalChange !== "old-period"
    ? newPlan.interval
    : period.interval;
const daysOf = (interval: Interval): Quantity => ({
  ...unit("days", "day", (place) => (sharedInterval(place) === interval ? 1 : undefined)),
  interval,
});
const OVERFLOWING = "where a date that a month lacks runs into the next";
const STICKING = "where a month's last day goes to the other's last day";

/** The period's start with its months added, as `toDay` adds them. */
function monthsOn({ source: { customer }, span }: Place, toDay: typeof dayNumber): number | undefined {
  const { year, month, day } = civilDate(span.startDay);
  if (span.months === 0) return undefined;
  return instantAt(customer.timeZone, toDay(year, month + span.months, day), localTime(customer.timeZone, span.start));
}

/** Of the calendar month or year that holds a day, or of one so many later. */
function daysIn(day: number, span: "month" | "year", later = 0): number {
  const { year, month } = civilDate(day);
  if (span === "year") return dayNumber(year + 1, 1, 1) - dayNumber(year, 1, 1);
  return dayNumber(year, month + later + 1, 1) - dayNumber(year, month + later, 1);
}

/** What an edit can measure by. Stored rulings refer to these by name, so never rename one. */
// biome-ignore format: a table, one quantity a line
const table = {
  days: unit("time", "day", () => DAY_SECONDS),
  /** These keep the time on the customer's clocks. */
  calendarDays: unit("time", "day", () => DAY_SECONDS),
  hours: unit("time", "hour", () => 3600),
  minutes: unit("time", "minute", () => 60),
  seconds: unit("time", "second", () => 1),
  offset: value("time", "the customer's offset from UTC", ({ source, span }) => offsetSeconds(source.customer.timeZone, span.at)),
  lastChange: value("time", "the previous change of plan", (place) => changedAt(place, -1)),
  firstChange: value("time", "the period's first change of plan", (place) => changedAt(place, 0)),
  clampedEnd: value("time", "the same day of the month as its start, or the month's last day if that is too short", (place) => monthsOn(place, anchoredDay)),
  overflowedEnd: value("time", "the same day of the month as its start, running into the next month if that is too short", (place) => monthsOn(place, dayNumber)),
  stickingEnd: value("time", `the same day of the month as its start, ${STICKING}`, (place) => monthsOn(place, lastToLast(place.span.startDay))),
  periodStart: value("time", "the start of the period", ({ span }) => span.start),
  trialEnd: value("time", "the end of the trial", ({ source }) => (source.trialEndsAt ? parseInstant(source.trialEndsAt) : undefined)),

  changeMonth: value("days", "the days in the calendar month of the change", ({ span }) => daysIn(span.atDay, "month")),
  startMonth: value("days", "the days in the calendar month in which the period starts", ({ span }) => daysIn(span.startDay, "month")),
  endMonth: value("days", "the days in the calendar month in which the period ends", ({ span }) => daysIn(span.endDay, "month")),
  monthBefore: value("days", "the days in the calendar month before the period's", ({ span }) => daysIn(span.startDay, "month", -1)),
  backFromEnd: value("days", "the days in one interval counted back from the period's end", ({ span: { endDay, months } }) => intervalFrom(endDay, -months)),
  onFromStart: value("days", "the days in one interval counted on from the period's start", ({ span }) => intervalFrom(span.startDay, span.months)),
  onFromChange: value("days", "the days in one interval counted on from the change", ({ span }) => intervalFrom(span.atDay, span.months)),
  backFromEndOverflowing: value("days", `the days in one interval counted back from the period's end, ${OVERFLOWING}`, ({ span }) => intervalFrom(span.endDay, -span.months, dayNumber)),
  onFromStartOverflowing: value("days", `the days in one interval counted on from the period's start, ${OVERFLOWING}`, (place) => intervalFrom(place.span.startDay, monthsOf(place), dayNumber)),
  onFromChangeOverflowing: value("days", `the days in one interval counted on from the change, ${OVERFLOWING}`, ({ span }) => intervalFrom(span.atDay, span.months, dayNumber)),
  backFromEndSticking: value("days", `the days in one interval counted back from the period's end, ${STICKING}`, ({ span }) => intervalFrom(span.endDay, -span.months, lastToLast(span.endDay))),
  onFromStartSticking: value("days", `the days in one interval counted on from the period's start, ${STICKING}`, (place) => intervalFrom(place.span.startDay, monthsOf(place), lastToLast(place.span.startDay))),
  changeYear: value("days", "the days in the calendar year of the change", ({ span }) => daysIn(span.atDay, "year")),
  startYear: value("days", "the days in the calendar year in which the period starts", ({ span }) => daysIn(span.startDay, "year")),
  daysAMonth: unit("days", "day for each month", (place) => intervalMonths[sharedInterval(place)] || undefined),
  daysOfWeek: daysOf("week"),
  daysOfMonth: daysOf("month"),
  daysOfQuarter: daysOf("quarter"),
  daysOfHalfYear: daysOf("half-year"),
  daysOfYear: daysOf("year"),
  restOfMonth: value("days", "the days after the change in its calendar month", ({ span }) => daysIn(span.atDay, "month") - civilDate(span.atDay).day),
  monthFromChange: value("days", "the days from the change to the end of its calendar month", ({ span }) => daysIn(span.atDay, "month") - civilDate(span.atDay).day + 1),
  periodDays: value("days", "the calendar days in the period", ({ source }) => source.cycleDays),
  changeDays: value("days", "the number of earlier changes", ({ source }) => source.history.length),

  seatsAdded: value("count", "the seats added", seatsAdded),
  oldSeats: value("count", "the old plan's seats", ({ source }) => source.plan.seats),
  newSeats: value("count", "the new plan's seats", ({ source }) => source.newPlan?.seats),
  earlierSeats: value("count", "the previous plan's seats", ({ source }) => source.history.at(-1)?.plan.seats),
  firstSeats: value("count", "the seats that the period began with", ({ source }) => source.history[0]?.plan.seats),
  fewestSeats: value("count", "the fewest seats held in the period", amongHeld(Math.min, ({ seats }) => seats)),
  mostSeats: value("count", "the most seats held in the period", amongHeld(Math.max, ({ seats }) => seats)),

  major: unit("money", "whole currency unit", ({ source }) => 10 ** source.currencyDecimals),
  minorASeat: unit("money", "minor unit a seat", (place) => planOf(place)?.seats),
  majorASeat: unit("money", "whole currency unit a seat", (place) => mapped(planOf(place)?.seats, (seats) => seats * 10 ** place.source.currencyDecimals)),
  minorASeatAdded: unit("money", "minor unit for each seat added", seatsAdded),
  majorASeatAdded: unit("money", "whole currency unit for each seat added", (place) => seatsAdded(place) * 10 ** place.source.currencyDecimals),
  minorAChange: unit("money", "minor unit for each earlier change", ({ source }) => source.history.length),
  majorAChange: unit("money", "whole currency unit for each earlier change", ({ source }) => source.history.length * 10 ** source.currencyDecimals),
  planPrice: price("the plan's list price", (place) => totalOf(planOf(place))),
  paidPrice: price("the plan's price after the discount", (place) => discounted(place, planOf(place))),
  discountOff: value("money", "the whole discount", (place) => mapped(discounted(place, planOf(place)), (paid) => (totalOf(planOf(place)) ?? 0) - paid)),
  oldDiscountOff: value("money", "the old plan's whole discount", (place) => mapped(discounted(place, place.source.plan), (paid) => planTotal(place.source.plan) - paid)),
  oldPaidPrice: price("the old plan's price after the discount", (place) => discounted(place, place.source.plan)),
  priceDifference: price("the difference between the plans' prices", ({ source }) => Math.abs((totalOf(source.newPlan) ?? 0) - planTotal(source.plan))),
  oldPrice: price("the old plan's price", ({ source }) => planTotal(source.plan)),
  newPrice: price("the new plan's price", ({ source }) => totalOf(source.newPlan)),
  earlierPrice: price("the previous plan's price", ({ source }) => totalOf(source.history.at(-1)?.plan)),
  firstPrice: price("the price of the plan that the period began with", ({ source }) => totalOf(source.history[0]?.plan)),
  lowestPrice: value("money", "the price of the cheapest plan held in the period", amongHeld(Math.min, planTotal)),
  highestPrice: value("money", "the price of the dearest plan held in the period", amongHeld(Math.max, planTotal)),
  oldSeatPrice: value("money", "the old plan's price for a seat", ({ source }) => source.plan.unitAmount),
  newSeatPrice: value("money", "the new plan's price for a seat", ({ source }) => source.newPlan?.unitAmount),
  earlierSeatPrice: value("money", "the previous plan's price for a seat", ({ source }) => source.history.at(-1)?.plan.unitAmount),
  firstSeatPrice: value("money", "the price for a seat that the period began with", ({ source }) => source.history[0]?.plan.unitAmount),
  lowestSeatPrice: value("money", "the lowest price for a seat held in the period", amongHeld(Math.min, ({ unitAmount }) => unitAmount)),
  highestSeatPrice: value("money", "the highest price for a seat held in the period", amongHeld(Math.max, ({ unitAmount }) => unitAmount)),
  amountOff: value("money", "the fixed discount", amountOff),
  amountOffEachSeat: value("money", "the fixed discount for each seat", (place) => mapped(amountOff(place), (off) => off * (planOf(place)?.seats ?? 1))),
  percentAsMinor: value("money", "the discount's percentage, read as minor units", percentOff),
  percentAsMajor: value("money", "the discount's percentage, read as whole currency units", (place) => mapped(percentOff(place), (off) => off * 10 ** place.source.currencyDecimals)),
  invoiced: price("the amount invoiced", ({ source }) => source.invoiced?.amount),
  priorCredit: value("money", "the earlier credit notes", ({ source }) => source.priorCredit),
  carried: value("money", "the amount carried in", ({ source }) => source.threshold?.carried),
  otherLine: price("the other of the credit and the charge", ({ otherLine }) => otherLine),

  seats: value("factor", "the number of seats", (place) => planOf(place)?.seats),
  kept: value("factor", "the share of the price that the discount leaves", (place) => mapped(percentOff(place), (off) => 1 - off / 100)),
  taken: value("factor", "the discount's percentage", (place) => mapped(percentOff(place), (off) => off / 100)),
  withoutPercent: { ...value("factor", "one over one plus the discount's rate", (place) => mapped(percentOff(place), (off) => 1 / (1 + off / 100))), parts: (place) => 1e4 + Math.round((percentOff(place) ?? 0) * 100) },
  withTax: value("factor", "one plus the tax rate", ({ source }) => mapped(source.tax?.percent, (rate) => 1 + rate / 100)),
  withoutTax: { ...value("factor", "the share of a price with tax that is not tax", ({ source }) => mapped(source.tax?.percent, (rate) => 1 / (1 + rate / 100))), parts: taxParts },
  withoutIncludedTax: { ...value("factor", "the share of the price that is not included tax", (place) => mapped(includedRate(place), (rate) => 1 / (1 + rate / 100))), parts: taxParts },
  lessIncludedTax: value("factor", "one minus the rate of any included tax", (place) => mapped(includedRate(place), (rate) => 1 - rate / 100)),
  lessTax: value("factor", "one minus the tax rate", ({ source }) => mapped(source.tax?.percent, (rate) => 1 - rate / 100)),
  changes: value("factor", "the number of changes in the period", ({ source }) => source.history.length + 1),
  asTwoDecimals: value("factor", "100 in a currency with no decimal places, and by 0.1 in one with three", ({ source }) => 10 ** (2 - source.currencyDecimals)),
  fromTwoDecimals: value("factor", "0.01 in a currency with no decimal places, and by 10 in one with three", ({ source }) => 10 ** (source.currencyDecimals - 2)),
} satisfies Record<string, Quantity>;

export type QuantityName = keyof typeof table;
export const quantities: Record<QuantityName, Quantity> = table;
export const quantityNames = Object.keys(table) as QuantityName[];
