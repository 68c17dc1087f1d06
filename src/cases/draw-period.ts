import type { Random } from "fast-check";
import { anchoredDay, civilDate, DAY_SECONDS, dayNumber, leapDayBetween } from "../billing/calendar.js";
import { clockChangeBetween, instantAt, localDay, offsetSeconds } from "../billing/zone.js";
import { type Interval, intervalMonths } from "./core.js";
import type { Edges } from "./edges.js";
import { pick } from "./random.js";

/** A billing period in a zone, as instants and as local dates. */
export interface Period {
  timeZone: string;
  start: number;
  end: number;
  startDay: number;
  endDay: number;
}

const YEARS = [2024, 2025, 2025, 2026, 2026, 2026, 2027, 2027, 2028, 2029];
const COMMON_YEARS = [2025, 2026, 2027];
const LEAP_YEARS = [2024, 2028];

type Anchor = [year: number, month: number, day: number];

/** `months` is the period's length, so that a long period can hold the edge without starting on it. */
const anchors: Record<Edges["calendar"], (random: Random, months: number) => Anchor> = {
  thirtyDays: (random) => [pick(random, YEARS), pick(random, [4, 6, 9, 11]), 1],
  thirtyOneDays: (random) => [pick(random, YEARS), pick(random, [1, 5, 7, 8]), 1],
  aligned: (random) => [pick(random, YEARS), random.nextInt(1, 12), 1],
  midMonth: (random) => [pick(random, YEARS), random.nextInt(1, 12), random.nextInt(2, 28)],
  monthEnd: (random) => [pick(random, YEARS), random.nextInt(1, 12), random.nextInt(29, 31)],
  shortStart: (random) => [pick(random, YEARS), 2, random.nextInt(30, 31)],
  shortEnd: (random, months) => [pick(random, YEARS), 2 - (months % 12), random.nextInt(30, 31)],
  february: (random) => [pick(random, COMMON_YEARS), 2, pick(random, [1, random.nextInt(2, 28)])],
  leapDay: (random, months) => [
    pick(random, LEAP_YEARS),
    2 - random.nextInt(0, Math.max(0, months - 1)),
    months === 0 ? random.nextInt(23, 28) : pick(random, [1, random.nextInt(2, 28)]),
  ],
  leapAnchor: (random) => [pick(random, LEAP_YEARS), 2, 29],
  clockChange: (random, months) => {
    const [month, day] = pick<readonly [number, number]>(random, months === 0 ? CHANGE_WEEKS : CHANGE_MONTHS);
    return [pick(random, YEARS), month, day];
  },
  clocksBack: (random, months) => [pick(random, YEARS), 10, months === 0 ? 31 : random.nextInt(10, 22)],
  // Santiago skips a midnight in the first days of September, which no period then starts or ends on.
  midnightGap: (random) => [pick(random, YEARS), 8, random.nextInt(12, 24)],
  // 32-bit time ends on 19 January 2038, which one in four of these crosses, and all of the next.
  yearEnd: (random) => [pick(random, [2025, 2026, 2027, 2037]), 12, random.nextInt(26, 31)],
  endOfEpoch: (random) => [2038, 1, random.nextInt(13, 18)],
};

// biome-ignore format: pairs of month and day
const CHANGE_MONTHS = [[3, 8], [3, 7], [10, 15], [10, 22]] as const;
// biome-ignore format: pairs of month and day
const CHANGE_WEEKS = [[3, 8], [3, 25], [10, 25], [11, 1]] as const;

const anchorTimes: Record<Edges["anchorTime"], (random: Random) => number> = {
  midnight: () => 0,
  anyTime: (random) => random.nextInt(1, DAY_SECONDS - 1),
  lateEvening: (random) => random.nextInt(23 * 3600, DAY_SECONDS - 1),
  earlyMorning: (random) => random.nextInt(1, 3 * 3600),
};

export function drawPeriod(random: Random, edges: Edges, timeZone: string, interval: Interval): Period {
  const months = intervalMonths[interval];
  const [year, month, anchor] = anchors[edges.calendar](random, months);
  // Both ends come from the anchor, so a period that starts on a clamped 28 February ends on 31 March.
  const startDay = anchoredDay(year, month, anchor);
  const endDay = months === 0 ? startDay + 7 : anchoredDay(year, month + months, anchor);
  const time = anchorTimes[edges.anchorTime](random);
  return {
    timeZone,
    start: instantAt(timeZone, startDay, time),
    end: instantAt(timeZone, endDay, time),
    startDay,
    endDay,
  };
}

const anyDay = (random: Random, { startDay, endDay }: Period) => random.nextInt(startDay + 1, endDay - 2);
const anyTimeOn = (random: Random, period: Period, day: number) =>
  instantAt(period.timeZone, day, random.nextInt(0, DAY_SECONDS - 1));

const positions: Record<Edges["position"], (random: Random, period: Period) => number> = {
  midnight: (random, period) => instantAt(period.timeZone, anyDay(random, period), 0),
  anyTime: (random, { start, end }) => random.nextInt(start, end - 1),
  beforeMidnight: (random, period) => instantAt(period.timeZone, anyDay(random, period) + 1, 0) - 1,
  halfway: (_, { start, end }) => Math.floor((start + end) / 2),
  firstSecond: (_, { start }) => start,
  firstDay: (random, period) => anyTimeOn(random, period, period.startDay),
  secondDay: (random, period) => anyTimeOn(random, period, period.startDay + 1),
  dayBeforeLast: (random, period) => anyTimeOn(random, period, period.endDay - 2),
  lastDay: (random, period) => anyTimeOn(random, period, period.endDay - 1),
  lastSecond: (_, { end }) => end - 1,
  monthEnd: (random, period) => {
    const { year, month } = civilDate(random.nextInt(period.startDay, period.endDay - 1));
    const lastDay = dayNumber(year, month + 1, 0);
    return anyTimeOn(random, period, lastDay < period.endDay ? lastDay : dayNumber(year, month, 0));
  },
  leapDay: (random, period) =>
    anyTimeOn(random, period, leapDayBetween(period.startDay, period.endDay) ?? anyDay(random, period)),
  clockChange: (random, { timeZone, start, end }) =>
    (clockChangeBetween(timeZone, start, end) ?? random.nextInt(start, end)) + random.nextInt(-3, 22) * 3600,
  // The hour that comes twice, or the one after the hour that is skipped.
  movedHour: (random, { timeZone, start, end }) =>
    (clockChangeBetween(timeZone, start, end) ?? random.nextInt(start, end)) + random.nextInt(0, 3599),
  // Within the hour by which the clocks have moved, on the side of midnight where the old offset gives another date.
  pastClockChange: (random, period) => {
    const { timeZone, start, end } = period;
    const change = clockChangeBetween(timeZone, start, end) ?? start;
    const day = random.nextInt(Math.min(localDay(timeZone, change) + 1, period.endDay - 1), period.endDay - 1);
    const movedForward = offsetSeconds(timeZone, change) > offsetSeconds(timeZone, start);
    return instantAt(timeZone, day, 0) + (movedForward ? 1 : -1) * random.nextInt(1, 3599);
  },
};

export function drawEffectiveTime(random: Random, position: Edges["position"], period: Period): number {
  return Math.max(period.start, Math.min(period.end - 1, positions[position](random, period)));
}
