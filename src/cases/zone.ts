import { DAY_SECONDS } from "./calendar.js";

/** About 24 days: no zone changes its clocks twice in that time. */
const SPAN_SECONDS = 2 ** 21;

interface Span {
  before: number;
  changesAt: number;
  after: number;
}

const zones = new Map<string, { format: Intl.DateTimeFormat; spans: Map<number, Span> }>();

/** Seconds that the zone's clocks are ahead of UTC at an instant. */
export function offsetSeconds(timeZone: string, instant: number): number {
  if (timeZone === "UTC") return 0;
  const span = spanAt(timeZone, instant);
  return instant < span.changesAt ? span.before : span.after;
}

function spanAt(timeZone: string, instant: number): Span {
  let zone = zones.get(timeZone);
  if (!zone) {
    zone = { format: new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }), spans: new Map() };
    zones.set(timeZone, zone);
  }
  const index = Math.floor(instant / SPAN_SECONDS);
  let span = zone.spans.get(index);
  if (!span) {
    span = findSpan(zone.format, index * SPAN_SECONDS);
    zone.spans.set(index, span);
  }
  return span;
}

function findSpan(format: Intl.DateTimeFormat, start: number): Span {
  const offsetAt = (instant: number) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant * 1000)) ?? [];
    return (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  };
  let [low, high] = [start, start + SPAN_SECONDS];
  const [before, after] = [offsetAt(low), offsetAt(high)];
  while (before !== after && high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offsetAt(middle) === before) low = middle;
    else high = middle;
  }
  return { before, changesAt: high, after };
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
