import type { Random } from "fast-check";
import { pick, weighted } from "./random.js";

/** Each part of a case, with its classes of edge and how often each is sampled. The first of each is the plainest. */
const axes = {
  interval: weighted({ month: 12, year: 4, quarter: 2, "half-year": 1, week: 2 }),
  calendar: weighted({
    thirtyDays: 2,
    thirtyOneDays: 1,
    aligned: 3,
    midMonth: 6,
    monthEnd: 1,
    shortStart: 1,
    shortEnd: 1,
    february: 1,
    leapDay: 2,
    leapAnchor: 1,
    clockChange: 2,
    clocksBack: 1,
    midnightGap: 1,
    yearEnd: 1,
    endOfEpoch: 0,
  }),
  position: weighted({
    midnight: 5,
    anyTime: 10,
    beforeMidnight: 2,
    halfway: 1,
    firstSecond: 1,
    firstDay: 2,
    secondDay: 1,
    dayBeforeLast: 1,
    lastDay: 2,
    lastSecond: 1,
    monthEnd: 1,
    leapDay: 1,
    clockChange: 1,
    pastClockChange: 1,
    movedHour: 1,
  }),
  price: weighted({
    round: 4,
    retail: 6,
    any: 10,
    tieUsed: 3,
    tieUnused: 3,
    floatUsed: 1,
    floatUnused: 1,
    floatWhole: 1,
    halfPower: 1,
    tiny: 1,
    zero: 1,
    huge: 1,
  }),
  newPlan: weighted({
    free: 14,
    dearer: 4,
    cheaper: 2,
    withSeats: 2,
    samePrice: 1,
    seatsOnly: 2,
    moreDigits: 1,
    earlier: 1,
    tiny: 1,
  }),
  seats: weighted({ one: 11, few: 6, many: 3 }),
  currency: weighted({ home: 10, twoDecimals: 4, noDecimals: 3, threeDecimals: 3 }),
  zone: weighted({ utc: 7, west: 6, east: 7 }),
  anchorTime: weighted({ midnight: 12, anyTime: 5, lateEvening: 2, earlyMorning: 1 }),
  history: weighted({ none: 27, one: 4, several: 4, sameDay: 4, andBack: 2, fromFree: 2, otherSeats: 2, long: 1 }),
  discount: weighted({
    none: 26,
    percent: 8,
    percentTie: 2,
    amount: 4,
    edgePercent: 1,
    wholePercent: 1,
    wholeAmount: 1,
    betweenPlans: 1,
  }),
  /** How many of the features that are off by default, but were turned on, the case uses. */
  extras: weighted({ none: 3, one: 5, several: 2 }),
};

/** Which edge each part of a case is to be on. It is chosen first, and the values are then drawn to fit. */
export type Edges = { [Axis in keyof typeof axes]: (typeof axes)[Axis][number] } & {
  /** Which tie an opening case is. See `drawTie`. */
  variant?: number;
};

export function drawEdges(random: Random): Edges {
  return {
    interval: pick(random, axes.interval),
    calendar: pick(random, axes.calendar),
    position: pick(random, axes.position),
    price: pick(random, axes.price),
    newPlan: pick(random, axes.newPlan),
    seats: pick(random, axes.seats),
    currency: pick(random, axes.currency),
    zone: pick(random, axes.zone),
    anchorTime: pick(random, axes.anchorTime),
    history: pick(random, axes.history),
    discount: pick(random, axes.discount),
    extras: pick(random, axes.extras),
  };
}

const plain = Object.fromEntries(Object.entries(axes).map(([axis, classes]) => [axis, classes[0]])) as unknown as Edges;

// An edge of the calendar is met in mid-period and an edge of the period on a plain calendar: on the last day the
// credit is nothing, and would hide whatever else the case holds.
// biome-ignore format: a table, one case a line
const opening: Partial<Edges>[] = [
  { newPlan: "dearer" },
  { calendar: "thirtyOneDays", position: "anyTime", price: "retail" },
  { price: "tieUsed" },
  { price: "tieUnused" },
  { calendar: "thirtyOneDays", position: "firstSecond", price: "retail" },
  { calendar: "midMonth", position: "lastSecond", price: "retail", newPlan: "dearer" },
  { calendar: "leapDay", price: "any", seats: "few", newPlan: "cheaper" },
  { zone: "west", position: "beforeMidnight", price: "retail", currency: "noDecimals" },
  { discount: "percent", price: "retail", position: "anyTime", newPlan: "dearer" },
  { interval: "year", calendar: "leapDay", price: "any", position: "secondDay", extras: "one" },
  { calendar: "shortEnd", history: "one", price: "any", currency: "threeDecimals", extras: "one" },
  { zone: "east", calendar: "clockChange", price: "huge", newPlan: "dearer" },
  { price: "tieUsed", calendar: "february", variant: 1 },
  { price: "tieUnused", calendar: "february", newPlan: "dearer", variant: 1 },
  { anchorTime: "lateEvening", position: "lastSecond", price: "retail", calendar: "aligned", extras: "one" },
  { seats: "many", newPlan: "seatsOnly", price: "retail", position: "anyTime", extras: "one" },
  { discount: "amount", seats: "few", price: "any", interval: "quarter", calendar: "yearEnd", extras: "one" },
  { interval: "week", zone: "east", position: "firstDay", anchorTime: "earlyMorning", price: "any", extras: "one" },
  { history: "sameDay", position: "anyTime", price: "retail", newPlan: "cheaper", extras: "one" },
  { calendar: "leapAnchor", interval: "year", price: "any", extras: "one" },
  { discount: "percentTie", position: "firstSecond" },
  { price: "zero", newPlan: "dearer", calendar: "aligned", currency: "twoDecimals" },
  { calendar: "shortStart", price: "any", seats: "few", newPlan: "withSeats", extras: "one" },
  { calendar: "leapDay", position: "leapDay", price: "retail", interval: "quarter", extras: "one" },
  { discount: "wholeAmount", price: "retail", history: "andBack", newPlan: "dearer" },
  { zone: "west", calendar: "clockChange", position: "clockChange", anchorTime: "lateEvening", price: "any" },
  { price: "any", calendar: "aligned", position: "monthEnd", interval: "quarter", extras: "one" },
  { history: "several", seats: "few", discount: "percent", price: "any", newPlan: "samePrice", extras: "several" },
  { discount: "wholePercent", price: "retail", calendar: "monthEnd", zone: "east", anchorTime: "earlyMorning" },
  { price: "huge", position: "firstDay", calendar: "thirtyOneDays", extras: "several" },
  { price: "tieUsed", position: "halfway", currency: "noDecimals" },
  { price: "tieUnused", position: "halfway", currency: "threeDecimals" },
  { price: "tiny", position: "anyTime", calendar: "midMonth", extras: "one" },
  { position: "dayBeforeLast", calendar: "aligned", price: "any", history: "fromFree", extras: "one" },
  { position: "lastDay", calendar: "thirtyOneDays", price: "any", history: "one", newPlan: "earlier", extras: "one" },
  { zone: "west", calendar: "clockChange", position: "pastClockChange", price: "any", history: "one", newPlan: "earlier" },
  { zone: "east", calendar: "clockChange", position: "pastClockChange", price: "any", extras: "one" },
  { calendar: "yearEnd", position: "monthEnd", price: "any", discount: "percent", currency: "noDecimals" },
  { calendar: "shortEnd", interval: "quarter", price: "any", seats: "many", newPlan: "seatsOnly", extras: "one" },
  { calendar: "leapDay", interval: "year", position: "dayBeforeLast", price: "any", extras: "one" },
  { calendar: "shortStart", interval: "quarter", price: "any", zone: "west", extras: "one" },
  { interval: "week", zone: "west", calendar: "clockChange", price: "any", discount: "amount", extras: "one" },
  { zone: "east", position: "firstSecond", price: "retail", calendar: "aligned" },
  { zone: "west", position: "firstSecond", anchorTime: "lateEvening", price: "retail", calendar: "midMonth" },
  { price: "floatUsed" },
  { price: "floatUnused" },
  { price: "floatUsed", variant: 1 },
  { price: "floatUnused", variant: 1 },
  { price: "floatWhole", calendar: "thirtyOneDays" },
  { price: "floatWhole", variant: 1 },
  { history: "otherSeats", seats: "few", newPlan: "moreDigits", price: "retail", extras: "one" },
  { zone: "west", calendar: "clocksBack", position: "movedHour", price: "any", extras: "one" },
  { discount: "betweenPlans", newPlan: "cheaper", calendar: "endOfEpoch", extras: "one" },
  { discount: "edgePercent", newPlan: "tiny", price: "any", extras: "one" },
  { zone: "west", calendar: "midnightGap", position: "movedHour", price: "retail", history: "long" },
];

/** What every run opens with, most telling first: a model call costs money, and a short run must still meet each edge. */
export const openingEdges: Edges[] = opening.map((edge) => ({ ...plain, ...edge }));
