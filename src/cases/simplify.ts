import { addMonths, DAY_SECONDS, dayNumber } from "../billing/calendar.js";
import { formatInstant, parseInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { type Case, type Interval, intervalMonths, type Plan, planTotal } from "./case.js";
import { FREE, planAt } from "./draw-plans.js";
import { type CaseSettings, defaultIntervals } from "./features.js";
import { type LocalForm, localForm, retime } from "./local-form.js";

/** Versions of a case that are simpler in one respect, simplest first. */
export type Simplification = (source: Case, settings: CaseSettings) => Case[];

/** The values that come before the current one, which would be no simpler from there on. */
function before<T>(current: T, values: readonly T[]): T[] {
  const place = values.indexOf(current);
  return place < 0 ? [...values] : values.slice(0, place);
}

const OPTIONAL = ["discount", "tax", "invoice", "trialEndsAt", "priorCredit", "billedUnitAmount", "threshold"] as const;

const without =
  (field: (typeof OPTIONAL)[number]): Simplification =>
  ({ ...source }) => {
    if (source[field] === undefined) return [];
    delete source[field];
    return [source];
  };

const PERIODS: [Interval, year: number, month: number, day: number][] = [
  ["month", 2026, 4, 1],
  ["month", 2026, 1, 1],
  ["month", 2026, 2, 1],
  ["month", 2028, 2, 1],
  ["month", 2026, 3, 1],
  ["month", 2026, 1, 31],
  ["year", 2026, 1, 1],
  ["year", 2028, 1, 1],
  ["quarter", 2026, 1, 1],
  ["half-year", 2026, 1, 1],
  ["week", 2026, 4, 6],
];

function simplePeriods(settings: CaseSettings): Pick<LocalForm, "interval" | "startDay" | "endDay">[] {
  return PERIODS.filter(([interval]) => (settings.intervals ?? defaultIntervals).includes(interval)).map(
    ([interval, ...date]) => {
      const startDay = dayNumber(...date);
      const months = intervalMonths[interval];
      return { interval, startDay, endDay: months === 0 ? startDay + 7 : addMonths(startDay, months) };
    },
  );
}

const PRICES = [9000, 3000, 1000, 10_000, 999, 1999, 1001, 100, 10, 1, 0];

/** Round prices, then the price itself cut to one, two and three figures. */
function simplePrices(current: number, { prices }: CaseSettings): number[] {
  const cut = [1, 2, 3].map((figures) => Number(current.toPrecision(figures)));
  return prices ?? [...new Set([...PRICES, 90_000, 900_000, 90_000_000, 3_000_000_000, ...cut])];
}

function priced(source: Case, unitAmount: number, { prices }: CaseSettings): Case {
  const plan = planAt(source.plan.id, unitAmount, source.plan.seats, prices);
  const { newPlan } = source;
  const repriced = { ...source, plan };
  // An upgrade stays an upgrade, and a change at one price stays at one price.
  const direction = Math.sign(newPlan.unitAmount - source.plan.unitAmount);
  if (newPlan.id === source.plan.id) repriced.newPlan = { ...plan, seats: newPlan.seats };
  else if (
    !prices &&
    newPlan.unitAmount > 0 &&
    unitAmount > 1 &&
    Math.sign(newPlan.unitAmount - unitAmount) !== direction
  ) {
    repriced.newPlan = { ...newPlan, unitAmount: Math.ceil(unitAmount * 2 ** direction) };
  }
  if (source.priorCredit) repriced.priorCredit = Math.min(source.priorCredit, Math.ceil(planTotal(plan) / 2));
  return repriced;
}

const noHistory: Simplification = (source) => (source.history.length > 0 ? [{ ...source, history: [] }] : []);

const seats: Simplification = (source) =>
  before(Math.max(source.plan.seats, source.newPlan.seats), [1, 2, 3, 10, 100, 200, 1000]).map((count) => {
    const { plan, newPlan } = source;
    const most = Math.max(plan.seats, newPlan.seats);
    const shrink = (held: number) => (held === most ? count : Math.min(held, Math.ceil(count / 2)));
    const id = count === 1 && newPlan.id === plan.id ? "pro" : newPlan.id;
    return {
      ...source,
      plan: { ...plan, seats: shrink(plan.seats) },
      newPlan: { ...newPlan, id, seats: shrink(newPlan.seats) },
    };
  });

const currency: Simplification = (source, settings) => {
  const usual = ["USD", ["JPY", "EUR", "EUR", "KWD"][source.currencyDecimals] ?? "EUR"];
  return before(source.customer.currency, settings.currencies?.slice(0, 1) ?? usual).map((code) => ({
    ...source,
    customer: { ...source.customer, currency: code },
    currencyDecimals: currencyDecimals(code),
  }));
};

const zone: Simplification = (source, settings) =>
  before(source.customer.timeZone, settings.timeZones?.slice(0, 1) ?? ["UTC", "America/New_York", "Asia/Tokyo"]).map(
    (timeZone) => retime(source, { timeZone }),
  );

const anchorTime: Simplification = (source) =>
  before(localForm(source).anchorTime, [0, 12 * 3600, 23 * 3600]).map((time) => retime(source, { anchorTime: time }));

const effectiveTime: Simplification = (source) =>
  before(localForm(source).effectiveTime, [0, 12 * 3600, 23 * 3600, 12 * 3600 + 30]).map((time) =>
    retime(source, { effectiveTime: time }),
  );

/** The change keeps its distance from whichever end of the period is nearer. */
const period: Simplification = (source, settings) => {
  const { startDay, interval, daysIn } = localForm(source);
  const periods = simplePeriods(settings);
  const current = periods.find((other) => other.startDay === startDay && other.interval === interval);
  const simpler = current ? before(current, periods) : periods;
  const daysLeft = source.cycleDays - daysIn;
  return simpler
    .filter((other, place) => place === 0 || other.interval === "month" || other.interval === interval)
    .map((other) => {
      const length = other.endDay - other.startDay;
      const nearest = Math.min(daysIn, daysLeft, length >> 1);
      return retime(source, { ...other, daysIn: daysIn <= daysLeft ? nearest : length - nearest });
    });
};

const day: Simplification = (source) => {
  const days = [19, 9, 14, 0, 1, source.cycleDays - 1].filter((daysIn) => daysIn < source.cycleDays);
  return before(localForm(source).daysIn, days).map((daysIn) => retime(source, { daysIn }));
};

const price: Simplification = (source, settings) =>
  before(source.plan.unitAmount, simplePrices(source.plan.unitAmount, settings)).map((unitAmount) =>
    priced(source, unitAmount, settings),
  );

const newPlan: Simplification = (source, settings) => {
  const { interval, ...sameInterval } = source.newPlan;
  const { unitAmount: current } = source.newPlan;
  const round = settings.prices?.slice(0, 3) ?? [15_000, 1500, Number(current.toPrecision(1))];
  const amounts = before(current, [0, ...round]);
  const plans = amounts.map((unitAmount) =>
    unitAmount === 0
      ? FREE
      : { ...source.newPlan, ...planAt("pro", unitAmount, source.newPlan.seats, settings.prices) },
  );
  return [...plans, ...(interval ? [sameInterval] : [])].map((plan) => ({ ...source, newPlan: plan }));
};

/** One earlier change, to a round price, a day or a minute before. */
const history: Simplification = (source, settings) => {
  const last = source.history.at(-1);
  if (!last) return [];
  const plan = planAt("starter", settings.prices?.[0] ?? 6000, 1, settings.prices);
  const times = [DAY_SECONDS, 60].map((gap) => formatInstant(parseInstant(source.effectiveAt) - gap));
  const untils = before(last.until, times).filter((until) => until > source.period.start);
  const single = untils.map((until) => [{ plan, until }]);
  const shorter = [1, 2].filter((count) => count < source.history.length).map((count) => source.history.slice(-count));
  // A return to the earlier plan stays one.
  const newPlan = source.newPlan.id === last.plan.id ? plan : source.newPlan;
  return [
    ...single.map((held) => ({ ...source, history: held, newPlan })),
    ...shorter.map((held) => ({ ...source, history: held })),
  ];
};

/** Earlier plans that have to stay, at round prices below the plan's or above it. One that is held again is left alone. */
const earlierPrices: Simplification = (source, { prices }) => {
  const isApart = ({ id, unitAmount }: Plan) => unitAmount > 0 && id !== source.plan.id && id !== source.newPlan.id;
  const isOdd = (plan: Plan) => isApart(plan) && (plan.unitAmount % 1000 !== 0 || plan.seats > 1);
  if (prices || !source.history.some(({ plan }) => isOdd(plan))) return [];
  return [1000, 100_000].map((step) => ({
    ...source,
    history: source.history.map(({ plan, until }, place) => ({
      plan: isApart(plan) ? { id: plan.id, unitAmount: step * (place + 1), seats: 1 } : plan,
      until,
    })),
  }));
};

/** Round figures in the optional fields that have to stay. */
const roundFields: Simplification[] = [
  ({ discount, ...source }) => {
    if (!discount) return [];
    if ("amount" in discount)
      return before(discount.amount, [500, 20_000]).map((amount) => ({ ...source, discount: { amount } }));
    return before(discount.percent, [20, 50, 15, ...(Number.isInteger(discount.percent) ? [] : [12.5])]).map(
      (percent) => ({ ...source, discount: { percent } }),
    );
  },
  ({ tax, ...source }) =>
    tax ? before(tax.percent, [20]).map((percent) => ({ ...source, tax: { ...tax, percent } })) : [],
  (source) =>
    source.priorCredit ? before(source.priorCredit, [500]).map((priorCredit) => ({ ...source, priorCredit })) : [],
  (source) =>
    source.billedUnitAmount
      ? before(source.billedUnitAmount, [6000]).map((billedUnitAmount) => ({ ...source, billedUnitAmount }))
      : [],
  ({ threshold, ...source }) =>
    threshold
      ? before(threshold.amount, [500, 10_000]).map((amount) => ({
          ...source,
          threshold: { amount, carried: Math.sign(threshold.carried) * 100 },
        }))
      : [],
];

/** What a case can do without. Tried together first, since most faults need none of it. */
export const removals = [...OPTIONAL.map(without), noHistory, seats, currency, zone, anchorTime, newPlan];

export const simplifications = [...removals, period, effectiveTime, day, price, history, earlierPrices, ...roundFields];

/** The case with everything removed that can be. */
export function stripped(source: Case, settings: CaseSettings): Case {
  return removals.reduce((current, remove) => remove(current, settings)[0] ?? current, source);
}

/** The case at simple periods, days and prices: for a fault, such as a tie, that needs all three to move together. */
export function* simpleVariants(source: Case, settings: CaseSettings, periodsMax: number): Generator<Case> {
  const prices = (settings.prices ?? [...PRICES.slice(0, 7), 1005, 4995, 2999, 50_000]).slice(0, 12);
  for (const other of simplePeriods(settings).slice(0, periodsMax)) {
    const length = other.endDay - other.startDay;
    const days = new Set([19, 9, 14, 15, 24, 25, 4, 5, 0, 1, length - 1]);
    const dated = [...days].flatMap((daysIn) => (daysIn < length ? retime(source, { ...other, daysIn }) : []));
    for (const unitAmount of prices) for (const variant of dated) yield priced(variant, unitAmount, settings);
  }
}

/** Cases one small step away: with one thing removed, a day later or earlier, in another period, at another price. */
export function neighbours(source: Case, settings: CaseSettings): Case[] {
  const { daysIn, interval } = localForm(source);
  const days = [daysIn + 1, daysIn - 1].filter((other) => other >= 0 && other < source.cycleDays);
  const periods = simplePeriods(settings).filter((other) => other.interval === interval || other.interval === "month");
  const closeness = (other: (typeof periods)[number]) => Math.abs(other.endDay - other.startDay - source.cycleDays);
  return [
    ...[...removals, effectiveTime].flatMap((simplify) => simplify(source, settings).slice(0, 1)),
    ...days.map((other) => retime(source, { daysIn: other })),
    ...periods.sort((a, b) => closeness(a) - closeness(b)).map((other) => retime(source, other)),
    ...price(source, settings).slice(0, 1),
  ];
}
