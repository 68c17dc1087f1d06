import { civilDate, DAY_SECONDS, dayNumber, leapDayBetween } from "../billing/calendar.js";
import { parseInstant } from "../billing/instant.js";
import { clockChangeBetween, localDay, localTime, offsetSeconds } from "../billing/zone.js";
import { type Case, type Plan, planTotal } from "../cases/case.js";
import { featureDefinitions } from "../cases/features.js";
import { paidFor } from "../policy/model.js";
import type { Span } from "../policy/terms.js";
import type { Condition } from "./finding.js";

type Value = NonNullable<Condition["value"]>;

interface ConditionDefinition {
  holds(subject: Case, span: Span, value: Value | undefined): boolean;
  text(value: Value | undefined): string;
  /** The values worth trying on a case that shows the fault. */
  values(subject: Case, span: Span): (Value | undefined)[];
}

type Read<T> = (subject: Case, span: Span) => T;

const flag = (text: string, holds: Read<boolean>): ConditionDefinition => ({
  holds,
  text: () => text,
  values: () => [undefined],
});

const equal = (text: (value: Value) => string, read: Read<Value | undefined>): ConditionDefinition => ({
  holds: (subject, span, value) => read(subject, span) === value,
  text: (value) => text(value as Value),
  values: (subject, span) => [read(subject, span)].filter((value) => value !== undefined),
});

/** `steps` run from the loosest bound to the tightest; a few fixed ones keep a trigger the same from seed to seed. */
const bound =
  (direction: 1 | -1) =>
  (text: (value: string) => string, steps: number[], read: Read<number>): ConditionDefinition => ({
    holds: (subject, span, value) => (read(subject, span) - Number(value)) * direction >= 0,
    text: (value) => text(Number(value).toLocaleString("en-US")),
    values: () => steps,
  });
const [atLeast, atMost] = [bound(1), bound(-1)];

const MONTHS = "January February March April May June July August September October November December".split(" ");
const total = (c: Case) => planTotal(c.plan);
const newTotal = (c: Case) => planTotal(c.newPlan);
const percentOff = (c: Case) => (c.discount && "percent" in c.discount ? c.discount.percent : undefined);
const amountOff = (c: Case) => (c.discount && "amount" in c.discount ? c.discount.amount : undefined);
const worthOfRest = ({ discount, cycleDays, day }: Case, plan: Plan) =>
  (paidFor({ discount, plan }) * (cycleDays - day)) / cycleDays;
const timeOf = (c: Case, instant: number) => localTime(c.customer.timeZone, instant);
const isMonthEnd = (day: number) => civilDate(day + 1).day === 1;
const isWithin = (day: number, s: Span) => s.startDay <= day && day < s.endDay;
const anchorOf = (s: Span) => Math.max(civilDate(s.startDay).day, s.months > 0 ? civilDate(s.endDay).day : 0);
const changesClocks = (c: Case, from: number, to: number) =>
  clockChangeBetween(c.customer.timeZone, from, to) !== undefined;
const secondsOverDays = (c: Case, s: Span) => s.end - s.start - c.cycleDays * DAY_SECONDS;
/** How far the price comes back from a trip through major units in floating point: 19.99 * 100 is 1998.9999999999998. */
const floatDrifts = ({ plan: { unitAmount }, currencyDecimals }: Case) =>
  [100, 10 ** currencyDecimals].map((unit) => Math.sign((unitAmount / unit) * unit - unitAmount));
const PRICE_STEPS = [1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
const REMAINDER_STEPS = [1000, 500, 100, 50];
const DAY_STEPS = [90, 60, 30, 28, 20, 14, 10, 7, 5, 3, 2];
const SEAT_STEPS = [3, 4, 5, 6, 10, 11, 20, 25, 50, 100, 250, 500, 1000];

/** What the cases of a fault can have in common. Of two that fit equally well, the earlier is named. */
// biome-ignore format: a table, one condition a line
const definitions: Record<string, ConditionDefinition> = {
  leapDay: flag("the period holds 29 February", (_, s) => leapDayBetween(s.startDay, s.endDay) !== undefined),
  firstDay: flag("the change falls on the period's first day", (c) => c.day === 1),
  lastDay: flag("the change falls on the period's last day", (c) => c.day === c.cycleDays),
  firstSecond: flag("the change falls on the period's first second", (_, s) => s.at === s.start),
  lastSecond: flag("the change falls on the period's last second", (_, s) => s.at === s.end - 1),
  firstHour: flag("the change falls in the period's first hour", (_, s) => s.at - s.start < 3600),
  lastHour: flag("the change falls in the period's last hour", (_, s) => s.end - s.at <= 3600),
  severalSeats: flag("the plan has more than one seat", (c) => c.plan.seats > 1),
  oneSeat: flag("the plan has one seat", (c) => c.plan.seats === 1),
  discount: flag("there is a discount", (c) => c.discount !== undefined),
  percentDiscount: flag("the discount is a percentage", (c) => percentOff(c) !== undefined),
  fixedDiscount: flag("the discount is a fixed amount", (c) => amountOff(c) !== undefined),
  fullDiscount: flag("the discount covers the whole price", (c) => percentOff(c) === 100 || (amountOff(c) ?? -1) >= total(c)),
  excessDiscount: flag("the discount is more than the price", (c) => (amountOff(c) ?? -1) > total(c)),
  noDiscount: flag("there is no discount", (c) => c.discount === undefined),
  history: flag("the plan changed earlier in the period", (c) => c.history.length > 0),
  severalChanges: flag("the plan changed more than once earlier in the period", (c) => c.history.length > 1),
  manyChanges: atLeast((value) => `the plan changed at least ${value} times earlier in the period`, [3, 4, 10], (c) => c.history.length),
  sameDayChange: flag("the plan changed earlier on the same day", (c, s) => c.history.some(({ until }) => localDay(c.customer.timeZone, parseInstant(until)) === s.atDay)),
  heldBefore: flag("the plan was also held earlier in the period", (c) => c.history.some(({ plan }) => plan.id === c.plan.id)),
  goesBack: flag("the new plan was held earlier in the period", (c) => c.history.some(({ plan }) => plan.id === c.newPlan.id)),
  wasFree: flag("a free plan was held earlier in the period", (c) => c.history.some(({ plan }) => plan.unitAmount === 0)),
  afterUpgrade: flag("the period began on a cheaper plan", (c) => planTotal(c.history[0]?.plan ?? c.plan) < total(c)),
  afterDowngrade: flag("the period began on a dearer plan", (c) => planTotal(c.history[0]?.plan ?? c.plan) > total(c)),
  noHistory: flag("the plan did not change earlier in the period", (c) => c.history.length === 0),
  decimals: equal((value) => `the currency has ${value || "no"} decimal places`, (c) => c.currencyDecimals),
  notTwoDecimals: flag("the currency does not have two decimal places", (c) => c.currencyDecimals !== 2),
  foreign: flag("the currency is not USD", (c) => c.customer.currency !== "USD"),
  currency: equal((value) => `the currency is ${value}`, (c) => c.customer.currency),
  interval: equal((value) => `the period is a ${value}`, (c) => c.period.interval),
  notMonthly: flag("the period is not a month", (c) => c.period.interval !== "month"),
  longPeriod: flag("the period is longer than a month", (_, s) => s.months > 1),
  notThirtyDays: flag("the period is not 30 days long", (c) => c.cycleDays !== 30),
  cycleDays: equal((value) => `the period is ${value} days long`, (c) => c.cycleDays),
  shortPeriod: flag("the period is shorter than 30 days", (c) => c.cycleDays < 30),
  leapDayAhead: flag("29 February is still to come in the period", (_, s) => leapDayBetween(s.atDay, s.endDay) !== undefined),
  leapDayBehind: flag("29 February has already passed in the period", (_, s) => leapDayBetween(s.startDay, s.atDay) !== undefined),
  onLeapDay: flag("the change falls on 29 February", (_, s) => leapDayBetween(s.atDay, s.atDay + 1) !== undefined),
  leapAnchor: flag("the period starts on 29 February", (_, s) => leapDayBetween(s.startDay, s.startDay + 1) !== undefined),
  leapYear: flag("the change falls in a leap year", (_, s) => isMonthEnd(dayNumber(civilDate(s.atDay).year, 2, 29))),
  clamped: flag("a short month moves the billing day", (_, s) => s.months > 0 && civilDate(s.startDay).day !== civilDate(s.endDay).day),
  startClamped: flag("a short month moved the period's start off the billing day", (_, s) => s.months > 0 && civilDate(s.startDay).day < civilDate(s.endDay).day),
  endClamped: flag("a short month moves the period's end off the billing day", (_, s) => s.months > 0 && civilDate(s.startDay).day > civilDate(s.endDay).day),
  lateAnchor: atLeast((value) => `the billing day is the ${value === "31" ? "31st" : `${value}th or later`}`, [29, 30, 31], (_, s) => anchorOf(s)),
  unaligned: flag("the period does not start on the first of a month", (_, s) => civilDate(s.startDay).day !== 1),
  laterMonth: flag("the change falls in a later month than the period's start", (_, s) => s.atDay - s.startDay >= civilDate(s.atDay).day),
  holdsFebruaryEnd: flag("the period holds the end of February", (_, s) => [0, 1].some((later) => isWithin(dayNumber(civilDate(s.startDay).year + later, 3, 0), s))),
  crossesYear: flag("the period runs into a new year", (_, s) => civilDate(s.startDay).year !== civilDate(s.endDay).year),
  newYearAhead: flag("the new year comes between the change and the period's end", (_, s) => civilDate(s.atDay).year !== civilDate(s.endDay).year),
  onMonthEnd: flag("the change falls on the last day of a month", (_, s) => isMonthEnd(s.atDay)),
  dayOfMonth: equal((value) => `the change falls on day ${value} of a month`, (_, s) => civilDate(s.atDay).day),
  clockChange: flag("the clocks change during the period", (c, s) => changesClocks(c, s.start, s.end)),
  clocksForward: flag("the clocks go forward during the period", (c, s) => secondsOverDays(c, s) < 0),
  clocksBack: flag("the clocks go back during the period", (c, s) => secondsOverDays(c, s) > 0),
  clockChangeAhead: flag("the clocks change between the change and the period's end", (c, s) => changesClocks(c, s.at, s.end)),
  clockChangeBehind: flag("the clocks change between the period's start and the change", (c, s) => changesClocks(c, s.start, s.at)),
  movedHour: flag("the change falls in the hour after the clocks change", (c, s) => changesClocks(c, s.at - 3599, s.at + 1)),
  onClockChange: flag("the change falls within a day after the clocks change", (c, s) => changesClocks(c, s.at - DAY_SECONDS, s.at + 1)),
  otherUtcDate: flag("the customer's date and UTC's differ at the change", (_, s) => Math.floor(s.at / DAY_SECONDS) !== s.atDay),
  zoned: flag("the customer is not in UTC", (c) => c.customer.timeZone !== "UTC"),
  behindUtc: flag("the customer's clocks are behind UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) < 0),
  aheadOfUtc: flag("the customer's clocks are ahead of UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) > 0),
  partHourZone: flag("the customer's clocks are not a whole number of hours from UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) % 3600 !== 0),
  timeZone: equal((value) => `the customer is in ${value}`, (c) => c.customer.timeZone),
  anchorTime: flag("the period does not start at midnight", (c, s) => timeOf(c, s.start) !== 0),
  atMidnight: flag("the change falls at midnight", (c, s) => timeOf(c, s.at) === 0),
  duringDay: flag("the change falls after midnight", (c, s) => timeOf(c, s.at) !== 0),
  afternoon: flag("the change falls at noon or later", (c, s) => timeOf(c, s.at) >= DAY_SECONDS / 2),
  midnightHour: flag("the change falls in the hour after midnight", (c, s) => timeOf(c, s.at) < 3600),
  utcAfternoon: flag("the change falls at noon or later in UTC", (_, s) => s.at % DAY_SECONDS >= DAY_SECONDS / 2),
  beforeAnchorTime: flag("the change falls earlier in the day than the period started", (c, s) => timeOf(c, s.at) < timeOf(c, s.start)),
  onEndDate: flag("the change falls on the date on which the period ends", (_, s) => s.atDay === s.endDay),
  freePlan: flag("the plan is free", (c) => total(c) === 0),
  toFree: flag("the new plan is free", (c) => newTotal(c) === 0),
  toPaid: flag("the new plan is not free", (c) => newTotal(c) > 0),
  upgrade: flag("the new plan costs more", (c) => newTotal(c) > total(c)),
  downgrade: flag("the new plan costs less, and is not free", (c) => newTotal(c) > 0 && newTotal(c) < total(c)),
  samePrice: flag("the new plan costs the same", (c) => newTotal(c) === total(c)),
  seatsOnly: flag("only the seats change", (c) => c.newPlan.id === c.plan.id),
  seatsChange: flag("the number of seats changes", (c) => newTotal(c) > 0 && c.newPlan.seats !== c.plan.seats),
  severalNewSeats: flag("the new plan has more than one seat", (c) => c.newPlan.seats > 1),
  oneNewSeat: flag("the new plan has one seat", (c) => c.newPlan.seats === 1),
  moreSeats: flag("seats are added", (c) => c.newPlan.seats > c.plan.seats),
  fewerSeats: flag("seats are removed from a plan that stays paid", (c) => newTotal(c) > 0 && c.newPlan.seats < c.plan.seats),
  newPlanCovered: flag("the discount covers the whole of the new plan", (c) => newTotal(c) > 0 && (amountOff(c) ?? -1) >= newTotal(c)),
  tax: flag("there is tax", (c) => c.tax !== undefined),
  taxKind: equal((value) => `the tax is ${value}`, (c) => c.tax && (c.tax.inclusive ? "inclusive" : "exclusive")),
  unpaid: flag("the invoice was not paid", (c) => c.invoice !== undefined),
  invoice: equal((value) => `the invoice is ${value}`, (c) => c.invoice?.status),
  trial: flag("the period began with a trial", (c) => c.trialEndsAt !== undefined),
  inTrial: flag("the trial is still running", (c) => (c.trialEndsAt ?? "") > c.effectiveAt),
  priorCredit: flag("the invoice has an earlier credit note", (c) => c.priorCredit !== undefined),
  priceEdit: flag("the price was edited after it was billed", (c) => c.billedUnitAmount !== undefined),
  intervalChange: flag("the new plan bills at another interval", (c) => c.newPlan.interval !== undefined),
  threshold: flag("there is a threshold", (c) => c.threshold !== undefined),
  carried: flag("an amount was carried from an earlier cycle", (c) => (c.threshold?.carried ?? 0) !== 0),
  beyond32Bits: flag("the plan costs 2^31 minor units or more", (c) => total(c) >= 2 ** 31),
  newBeyond32Bits: flag("the new plan costs 2^31 minor units or more", (c) => newTotal(c) >= 2 ** 31),
  productBeyond32Bits: flag("the price times the days left reaches 2^31", (c) => total(c) * (c.cycleDays - c.day + 1) >= 2 ** 31),
  beyond2038: flag("the period ends after 19 January 2038", (_, s) => s.end >= 2 ** 31),
  floatShort: flag("the price in major units is a float that falls short, as 19.99 does", (c) => floatDrifts(c).includes(-1)),
  floatOver: flag("the price in major units is a float that overshoots, as 1.10 does", (c) => floatDrifts(c).includes(1)),
  dear: atLeast((value) => `the plan costs at least ${value} minor units`, PRICE_STEPS, total),
  newDear: atLeast((value) => `the new plan costs at least ${value} minor units`, PRICE_STEPS, newTotal),
  cheap: atMost((value) => `the plan costs at most ${value} minor units`, [1e4, 1000, 100, 10], total),
  smallRemainder: atMost((value) => `the time left is worth at most ${value} minor units`, REMAINDER_STEPS, (c) => worthOfRest(c, c.plan)),
  smallCharge: atMost((value) => `the time left on the new plan is worth at most ${value} minor units`, REMAINDER_STEPS, (c) => worthOfRest(c, c.newPlan)),
  manySeats: atLeast((value) => `the plan has at least ${value} seats`, SEAT_STEPS, (c) => c.plan.seats),
  manyNewSeats: atLeast((value) => `the new plan has at least ${value} seats`, SEAT_STEPS, (c) => c.newPlan.seats),
  firstHalf: flag("the change falls in the first half of the period", (c) => c.day * 2 <= c.cycleDays),
  secondHalf: flag("the change falls in the second half of the period", (c) => c.day * 2 > c.cycleDays),
  early: atMost((value) => `the change falls in the first ${value} days`, DAY_STEPS, (c) => c.day),
  late: atMost((value) => `the change falls in the last ${value} days`, DAY_STEPS, (c) => c.cycleDays - c.day + 1),
  day: equal((value) => `the change falls on day ${value} of the period`, (c) => c.day),
  startMonth: equal((value) => `the period starts in ${value}`, (_, s) => MONTHS[civilDate(s.startDay).month - 1]),
  month: equal((value) => `the change falls in ${value}`, (_, s) => MONTHS[civilDate(s.atDay).month - 1]),
  weekend: flag("the change falls on a weekend", (_, s) => (s.atDay + 3) % 7 >= 5),
  sunday: flag("the change falls on a Sunday", (_, s) => (s.atDay + 3) % 7 === 6),
  dayLikeMonth: flag("the change falls on one of the first twelve days of a month", (_, s) => civilDate(s.atDay).day <= 12),
  fractionalRate: flag("a percentage has a fraction", featureDefinitions.fractionalRates.isIn),
  percent: equal((value) => `the discount is ${value}%`, percentOff),
  plan: equal((value) => `the plan is "${value}"`, (c) => c.plan.id),
};

/** A condition that this version doesn't know holds nowhere, so an acceptance that relies on it covers nothing. */
export function conditionHolds({ name, value }: Condition, subject: Case, span: Span): boolean {
  return Object.hasOwn(definitions, name) && (definitions[name] as ConditionDefinition).holds(subject, span, value);
}

/** Every condition that holds on one or more of the cases, in order of preference. */
export function conditionsOn(cases: { case: Case; span: Span }[]): Condition[] {
  return Object.entries(definitions).flatMap(([name, definition]) =>
    [...new Set(cases.flatMap((one) => definition.values(one.case, one.span)))]
      .map((value) => (value === undefined ? { name } : { name, value }))
      .filter((condition) => cases.some((one) => conditionHolds(condition, one.case, one.span))),
  );
}

export function triggerText(conditions: Condition[]): string {
  return `only when ${conditions.map(({ name, value }) => definitions[name]?.text(value) ?? name).join(" and ")}`;
}
