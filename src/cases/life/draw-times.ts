import type { Random } from "fast-check";
import { anchoredDay, DAY_SECONDS, dayNumber } from "../../billing/calendar.js";
import { instantAt, localDay, localTime } from "../../billing/zone.js";
import { intervalMonths } from "../core.js";
import { pick, weighted } from "../random.js";
import type { Draft } from "./draft.js";

/** Any step may become the time of day at which it renews, and a clock change skips or repeats those before this. */
const SAFE_FROM = 5 * 3600;
const LAST_SECOND = DAY_SECONDS - 1;

export const drawTimeOfDay = (random: Random) =>
  pick(random, [
    12 * 3600,
    23 * 3600,
    LAST_SECOND,
    random.nextInt(SAFE_FROM, LAST_SECOND),
    random.nextInt(SAFE_FROM, LAST_SECOND),
  ]);

const STARTS = weighted({ first: 4, any: 5, lateBeforeFebruary: 4, late: 2, leapDay: 1 });

export function drawFirstDay(random: Random): number {
  const [year, month] = [random.nextInt(2024, 2029), random.nextInt(1, 12)];
  switch (pick(random, STARTS)) {
    case "first":
      return dayNumber(year, month, 1);
    case "lateBeforeFebruary":
      return anchoredDay(year, pick(random, [1, 1, 1, 0, -1]), pick(random, [29, 30, 31, 31]));
    case "late":
      return anchoredDay(year, month, 31);
    case "leapDay":
      return dayNumber(pick(random, [2024, 2028]), 2, 29);
    default:
      return dayNumber(year, month, random.nextInt(2, 28));
  }
}

const WITHIN = weighted({ sameInstant: 3, sameDay: 2, later: 12, halfWay: 2, lastDay: 1, lastSecond: 1 });
const BEYOND = weighted({ onRenewal: 12, justAfter: 3, next: 18, afterNext: 6, yearOn: 1 });

function drawWithin(
  draft: Draft,
  edge: (typeof WITHIN)[number],
  from: number,
  start: number,
  end: number,
  inDays: boolean,
) {
  const { random, timeZone } = draft;
  const [today, lastDay] = [localDay(timeZone, from), localDay(timeZone, end - 1)];
  const on = (day: number) => instantAt(timeZone, day, inDays ? localTime(timeZone, start) : drawTimeOfDay(random));
  switch (edge) {
    case "sameInstant":
      return from;
    case "sameDay":
      return inDays ? on(today + 1) : on(today);
    // An odd price then leaves a half, whether the day counts as used or not.
    case "halfWay":
      return instantAt(
        timeZone,
        Math.floor((localDay(timeZone, start + (end - start) / 2) * 2 - random.nextInt(0, 1)) / 2),
        localTime(timeZone, start),
      );
    case "lastDay":
      return on(lastDay);
    case "lastSecond":
      return inDays ? on(lastDay) : end - 1;
    default:
      return on(today + random.nextInt(1, Math.max(1, Math.ceil((lastDay - today) * 0.6))));
  }
}

/** A weekly plan is followed for as many periods as a monthly one. */
const periodsIn = ({ interval }: Draft, years: number) => (years * 12) / (intervalMonths[interval] || 1);

/** The time of the next step: in the current period, or beyond it. With `inDays`, steps are whole days apart. */
export function drawNextTime(draft: Draft, isWithin: boolean, inDays: boolean): number {
  const { random, at } = draft;
  const edge = isWithin ? undefined : pick(random, BEYOND);
  if (edge === "onRenewal" || edge === "justAfter") return draft.start(1) + Number(edge === "justAfter" && !inDays);
  const later = edge ? { next: 1, afterNext: 2, yearOn: periodsIn(draft, 1) }[edge] : 0;
  const [start, end] = [draft.start(later), draft.start(later + 1)];
  const from = Math.max(at, start);
  const drawn = drawWithin(draft, edge ? "later" : pick(random, WITHIN), from, start, end, inDays);
  const isSafe = drawn >= from && drawn < end;
  return isSafe ? drawn : from;
}

const ENDS = weighted({ onRenewal: 5, justBefore: 1, after: 6, longAfter: 3, atLastStep: 1, yearsAfter: 1 });

export function drawUntil(draft: Draft): number {
  const edge = pick(draft.random, ENDS);
  if (edge === "atLastStep" && draft.steps.length > 1) return draft.at;
  const more =
    edge === "yearsAfter"
      ? periodsIn(draft, draft.random.nextInt(1, 3))
      : draft.random.nextInt(0, edge === "longAfter" ? 3 : 1);
  const periods = draft.periodsOwed + more;
  // Only now is it known which interval follows the next renewal.
  const first = draft.start(1);
  draft.advanceTo(first);
  const renewal = periods > 1 ? draft.start(periods - 1) : first;
  return edge === "onRenewal" ? renewal : edge === "justBefore" ? draft.start(periods) - 1 : renewal + 4 * DAY_SECONDS;
}
