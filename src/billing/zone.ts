import { DAY_SECONDS } from "./calendar.js";

/** About 24 days: no zone changes its clocks twice in that time. */
const SPAN_SECONDS = 2 ** 21;

interface OffsetWindow {
  before: number;
  changesAt: number;
  after: number;
}

interface Zone {
  timeZone: string;
  format: Intl.DateTimeFormat;
  spans: (OffsetWindow | undefined)[];
}

/** Room is made until 2070, so that the list stays a plain array. */
const SPANS_KEPT = 1500;
const zones = new Map<string, Zone>();
/** A case asks about its one zone a dozen times running. */
let lastZone: Zone | undefined;

/** Seconds that the zone's clocks are ahead of UTC at an instant. */
export function offsetSeconds(timeZone: string, instant: number): number {
  if (timeZone === "UTC") return 0;
  const span = spanAt(timeZone, instant);
  return instant < span.changesAt ? span.before : span.after;
}

function zoneOf(timeZone: string): Zone {
  let zone = zones.get(timeZone);
  if (!zone) {
    const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", day: "numeric" });
    zone = { timeZone, format, spans: Array<OffsetWindow | undefined>(SPANS_KEPT).fill(undefined) };
    zones.set(timeZone, zone);
  }
  return zone;
}

function spanAt(timeZone: string, instant: number): OffsetWindow {
  if (lastZone?.timeZone !== timeZone) lastZone = zoneOf(timeZone);
  const index = Math.floor(instant / SPAN_SECONDS) | 0;
  let span = lastZone.spans[index];
  if (!span) {
    span = findSpan(lastZone, index);
    lastZone.spans[index] = span;
  }
  return span;
}

function findSpan({ format, spans }: Zone, index: number): OffsetWindow {
  const offsetAt = (instant: number) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant * 1000)) ?? [];
    return (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  };
  const start = index * SPAN_SECONDS;
  const before = spans[index - 1]?.after ?? offsetAt(start);
  const after = spans[index + 1]?.before ?? offsetAt(start + SPAN_SECONDS);
  // Clocks change on a whole minute.
  let [low, high] = [Math.floor(start / 60), Math.floor((start + SPAN_SECONDS) / 60)];
  while (before !== after && high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offsetAt(middle * 60) === before) low = middle;
    else high = middle;
  }
  return { before, changesAt: high * 60, after };
}

/** The date that the zone's calendars show at an instant. */
export function localDay(timeZone: string, instant: number): number {
  return Math.floor((instant + offsetSeconds(timeZone, instant)) / DAY_SECONDS);
}

/** The seconds since midnight that the zone's clocks show at an instant. */
export function localTime(timeZone: string, instant: number): number {
  return instant + offsetSeconds(timeZone, instant) - localDay(timeZone, instant) * DAY_SECONDS;
}

/** When the zone's clocks show this date and time: the first time if it repeats, and just after a gap that skips it. */
export function instantAt(timeZone: string, day: number, time: number): number {
  const wall = day * DAY_SECONDS + time;
  const earlier = offsetSeconds(timeZone, wall - DAY_SECONDS);
  const atEarlier = offsetSeconds(timeZone, wall - earlier);
  if (atEarlier === earlier) return wall - earlier;
  return offsetSeconds(timeZone, wall - atEarlier) === atEarlier ? wall - atEarlier : wall - earlier;
}

/** The first clock change in [from, to), if there is one. */
export function clockChangeBetween(timeZone: string, from: number, to: number): number | undefined {
  if (timeZone === "UTC") return undefined;
  for (let instant = from; instant < to + SPAN_SECONDS; instant += SPAN_SECONDS) {
    const { before, changesAt, after } = spanAt(timeZone, instant);
    if (before !== after && changesAt >= from && changesAt < to) return changesAt;
  }
  return undefined;
}
