import { civilDate, DAY_SECONDS, dayNumber, leapDayBetween, MONTHS, weekdayOf } from "../billing/calendar.js";
import { parseInstant } from "../billing/instant.js";
import { localTime } from "../billing/zone.js";
import { type Case, type Plan, planTotal } from "../cases/case.js";
import { atLeast, atMost, type ConditionDefinition, equal, flag } from "../cases/features/condition.js";
import { newPlanCovered, percent } from "../cases/features/discounts.js";
import { fractionalRate } from "../cases/features/fractional-rates.js";
import { allFeatures, featureDefinitions } from "../cases/features/index.js";
import { isOnMetadata } from "../cases/features/metadata.js";
import { seatChangeConditions, seatCountConditions } from "../cases/features/seats.js";
import { paidFor } from "../policy/model.js";
import type { Span } from "../policy/terms.js";
import type { Condition } from "./finding.js";
import { ANY_TIME, holdsInLife, lifeConditions, lifeConditionsOn, lifePhrases } from "./life/conditions.js";
import type { Situation } from "./life/situations.js";

const { seats, discounts, history, currencies, timeZones, anchorTimes } = featureDefinitions;
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const total = (c: Case) => planTotal(c.plan);
const newTotal = (c: Case) => planTotal(c.newPlan);
const worthOfRest = ({ discount, cycleDays, day }: Case, plan: Plan) =>
  (paidFor({ discount, plan }) * (cycleDays - day)) / cycleDays;
const timeOf = (c: Case, instant: number) => localTime(c.customer.timeZone, instant);
const isMonthEnd = (day: number) => civilDate(day + 1).day === 1;
const isWithin = (day: number, s: Span) => s.startDay <= day && day < s.endDay;
const anchorOf = (s: Span) => Math.max(civilDate(s.startDay).day, s.months > 0 ? civilDate(s.endDay).day : 0);
/** How far the price comes back from a trip through major units in floating point: 19.99 * 100 is 1998.9999999999998. */
const floatDrifts = ({ plan: { unitAmount }, currencyDecimals }: Case) =>
  [100, 10 ** currencyDecimals].map((unit) => Math.sign((unitAmount / unit) * unit - unitAmount));
const PRICE_STEPS = [1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
const REMAINDER_STEPS = [1000, 500, 100, 50];
const DAY_STEPS = [90, 60, 30, 28, 20, 14, 10, 7, 5, 3, 2];
const HOUR_STEPS = [72, 48, 24];
const SHARE_STEPS = [90, 80, 75, 25, 20, 10];
/** A bound that no step is near is read off the cases, if this many lie right on it. */
const ON_BOUND_MIN = 2;
const DAY_BOUND_MAX = 45;

/** A bound in days. The usual ones come first, so that another is named only where it fits clearly better. */
function dayBound(bound: typeof atMost, text: (value: string) => string, read: (c: Case) => number) {
  const steps = bound === atMost ? DAY_STEPS : DAY_STEPS.toReversed();
  const valuesAmong = (cases: Case[]) => {
    const days = cases.map(read);
    const edge = days.reduce(
      (one, other) => (bound === atMost ? Math.max(one, other) : Math.min(one, other)),
      days[0] ?? 0,
    );
    const isEdge = edge > 1 && edge <= DAY_BOUND_MAX && days.filter((day) => day === edge).length >= ON_BOUND_MIN;
    return isEdge ? [...steps, edge] : steps;
  };
  return { ...bound<Case, Span>(text, steps, read), valuesAmong };
}

const clock = (minutes: number) =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");

/** A cut-off in the day. The value is in minutes after midnight. */
function timeBound(side: "from" | "before", zone: string, seconds: (c: Case, s: Span) => number) {
  const minutes = (c: Case, s: Span) => Math.floor(seconds(c, s) / 60) + (side === "from" ? 0 : 1);
  const words = (time: string) => (side === "from" ? `at ${time} or later` : `before ${time}`);
  return {
    ...(side === "from" ? atLeast : atMost)(String, [], minutes),
    text: (value: unknown) => `the change falls ${words(clock(Number(value)))}${zone}`,
  };
}

/** Only an audit names a date, so none is ever tried on generated cases. The value is an instant. */
const dateBound = (words: string, holds: (at: number, bound: number) => boolean): ConditionDefinition<Case, Span> => ({
  holds: (_, { at }, value) => holds(at, parseInstant(String(value))),
  text: (value) =>
    `the change falls ${words} ${String(value)
      .replace("T00:00:00Z", "")
      .replace(/T(.*)Z/, " $1 UTC")}`,
  values: () => [],
});

/** What the cases of a finding can have in common. Of two that fit equally well, the earlier is named. */
// biome-ignore format: a table, one condition a line
const definitions: Record<string, ConditionDefinition<Case, Span>> = {
  leapDay: flag("the period holds 29 February", (_, s) => leapDayBetween(s.startDay, s.endDay) !== undefined),
  firstDay: flag("the change falls on the period's first day", (c) => c.day === 1),
  lastDay: flag("the change falls on the period's last day", (c) => c.day === c.cycleDays),
  firstSecond: flag("the change falls on the period's first second", (_, s) => s.at === s.start),
  lastSecond: flag("the change falls on the period's last second", (_, s) => s.at === s.end - 1),
  firstHour: flag("the change falls in the period's first hour", (_, s) => s.at - s.start < 3600),
  lastHour: flag("the change falls in the period's last hour", (_, s) => s.end - s.at <= 3600),
  ...seats.conditions,
  ...discounts.conditions,
  ...history.conditions,
  ...currencies.conditions,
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
  ...timeZones.conditions,
  ...anchorTimes.conditions,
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
  ...seatChangeConditions,
  newPlanCovered,
  // Those of every other feature come here. A name that is already in the table keeps its place.
  ...Object.fromEntries(allFeatures.flatMap(({ conditions = {} }) => Object.entries(conditions))),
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
  ...seatCountConditions,
  firstHalf: flag("the change falls in the first half of the period", (c) => c.day * 2 <= c.cycleDays),
  secondHalf: flag("the change falls in the second half of the period", (c) => c.day * 2 > c.cycleDays),
  early: dayBound(atMost, (value) => `the change falls in the first ${value} days`, (c) => c.day),
  late: dayBound(atMost, (value) => `the change falls in the last ${value} days`, (c) => c.cycleDays - c.day + 1),
  day: equal((value) => `the change falls on day ${value} of the period`, (c) => c.day),
  startMonth: equal((value) => `the period starts in ${value}`, (_, s) => MONTHS[civilDate(s.startDay).month - 1]),
  month: equal((value) => `the change falls in ${value}`, (_, s) => MONTHS[civilDate(s.atDay).month - 1]),
  weekend: flag("the change falls on a weekend", (_, s) => weekdayOf(s.atDay) >= 5),
  sunday: flag("the change falls on a Sunday", (_, s) => weekdayOf(s.atDay) === 6),
  dayLikeMonth: flag("the change falls on one of the first twelve days of a month", (_, s) => civilDate(s.atDay).day <= 12),
  fractionalRate,
  percent,
  cheaper: flag("the new plan costs less", (c) => newTotal(c) < total(c)),
  dearerSeat: flag("a seat of the new plan costs more", (c) => c.newPlan.unitAmount > c.plan.unitAmount),
  cheaperSeat: flag("a seat of the new plan costs less", (c) => c.newPlan.unitAmount < c.plan.unitAmount),
  firstUtcDay: flag("the change falls on the period's first date in UTC", (_, s) => Math.floor(s.at / DAY_SECONDS) === Math.floor(s.start / DAY_SECONDS)),
  plan: equal((value) => `the plan is "${value}"`, (c) => c.plan.id),
  changedSince: dateBound("on or after", (at, bound) => at >= bound),
  changedBefore: dateBound("before", (at, bound) => at < bound),
  underYear: flag("the period is shorter than a year", (_, s) => s.months < 12),
  daysBefore: dayBound(atLeast, (value) => `the change falls after the first ${value} days`, (c) => c.day - 1),
  daysAfter: dayBound(atLeast, (value) => `at least ${value} days of the period follow the day of the change`, (c) => c.cycleDays - c.day),
  firstHours: atMost((value) => `the change falls in the first ${value} hours`, HOUR_STEPS, (_, s) => Math.floor((s.at - s.start) / 3600) + 1),
  lastHours: atMost((value) => `the change falls in the last ${value} hours`, HOUR_STEPS, (_, s) => Math.ceil((s.end - s.at) / 3600)),
  shareUsed: atMost((value) => `at most ${value}% of the period's days are used`, SHARE_STEPS, (c) => (100 * c.day) / c.cycleDays),
  shareLeft: atMost((value) => `at most ${value}% of the period's days are left`, SHARE_STEPS, (c) => 100 - (100 * c.day) / c.cycleDays),
  weekday: equal((value) => `the change falls on a ${value}`, (_, s) => WEEKDAYS[(s.atDay + 3) % 7]),
  // These have no usual values, and are named only where the cases show one.
  fromTime: timeBound("from", "", (c, s) => timeOf(c, s.at)),
  beforeTime: timeBound("before", "", (c, s) => timeOf(c, s.at)),
  fromUtcTime: timeBound("from", " in UTC", (_, s) => s.at % DAY_SECONDS),
  beforeUtcTime: timeBound("before", " in UTC", (_, s) => s.at % DAY_SECONDS),
  hoursBefore: atLeast((value) => `the change falls after the first ${value === "1" ? "hour" : `${value} hours`}`, [], (_, s) => Math.floor((s.at - s.start) / 3600)),
  hoursAfter: atLeast((value) => `at least ${value} hours of the period are left`, [], (_, s) => Math.floor((s.end - s.at) / 3600)),
  fromDayOfMonth: atLeast((value) => `the change falls on day ${value} of a month or later`, [], (_, s) => civilDate(s.atDay).day),
  toDayOfMonth: atMost((value) => `the change falls on day ${value} of a month or earlier`, [], (_, s) => civilDate(s.atDay).day),
  fewSeats: atMost((value) => `the plan has at most ${value} seats`, [], (c) => c.plan.seats),
  fewNewSeats: atMost((value) => `the new plan has at most ${value} seats`, [], (c) => c.newPlan.seats),
  newCheap: atMost((value) => `the new plan costs at most ${value} minor units`, [], newTotal),
};

/** A case of one step, or one instant of a life as such a case. */
export interface Described {
  case: Case;
  span: Span;
}

interface Subject {
  described: Described;
  situation?: Situation | undefined;
}

/** A condition that this version doesn't know holds nowhere, so an acceptance that relies on it covers nothing. */
export function conditionHolds(condition: Condition, subject: Subject): boolean {
  const { name, value } = condition;
  const { situation } = subject;
  const ofLife = situation && lifeConditions.get(name);
  if (ofLife) return holdsInLife(ofLife, value, situation);
  if (situation && !situation.hasChange && !ANY_TIME.has(name) && !isOnMetadata(condition)) return false;
  // A coupon that has run out is no discount to one step, but in a life it may be just what matters.
  if (situation && name === "noDiscount") return false;
  const { described } = subject;
  return Object.hasOwn(definitions, name) && definitions[name]?.holds(described.case, described.span, value) === true;
}

export const isBound = ({ name }: Condition) => definitions[name]?.bound !== undefined;

/** What each bound measures, in whole numbers. It holds from its value in its `direction`. */
export const scales = Object.entries(definitions).flatMap(([name, { bound }]) => {
  if (!bound) return [];
  const whole = bound.direction > 0 ? Math.floor : Math.ceil;
  return { name, direction: bound.direction, read: (one: Described) => whole(bound.read(one.case, one.span)) };
});
export type Scale = (typeof scales)[number];

/** Cases fall on every day and number of seats beside a bound, but seldom on the amounts beside one. */
export const isBoundOnMoney = ({ name }: Condition) =>
  ["dear", "newDear", "cheap", "newCheap", "smallRemainder", "smallCharge"].includes(name);

/** Every condition that holds on one or more of the cases, in order of preference. */
export function conditionsOn(cases: Subject[]): Condition[] {
  const described = cases.map((one) => one.described);
  const ofSteps = Object.entries(definitions).flatMap(([name, definition]) =>
    [
      ...new Set(
        definition.valuesAmong?.(described.map((one) => one.case)) ??
          described.flatMap((one) => definition.values(one.case, one.span)),
      ),
    ]
      .map((value) => (value === undefined ? { name } : { name, value }))
      .filter((condition) => cases.some((one) => conditionHolds(condition, one))),
  );
  return [...lifeConditionsOn(cases.flatMap(({ situation }) => situation ?? [])), ...ofSteps];
}

export function triggerText(conditions: Condition[]): string {
  const ofStep = conditions.filter(({ name }) => !lifeConditions.has(name));
  const when = ofStep.map(({ name, value }) => definitions[name]?.text(value) ?? name).join(" and ");
  return `only ${[...lifePhrases(conditions), ...(when ? [`when ${when}`] : [])].join(", and ")}`;
}

/** A trigger `isPartial` if it is needed, but many cases that meet it are spared. */
export const whenText = (conditions: Condition[], isPartial = false) =>
  triggerText(conditions) + (isPartial ? ", and not always then" : "");
