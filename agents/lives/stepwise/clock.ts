import type { Step } from "ledgerdiff";

export type Interval = Extract<Step, { operation: "subscribe" }>["interval"];

const DAY_SECONDS = 86_400;
const MONTHS = { month: 1, quarter: 3, "half-year": 6, year: 12 };

export const secondsOf = (text: string) => Math.floor(Date.parse(text) / 1000);

/** Counted from the anchor and never from the last renewal, so that a short month doesn't move the billing day. */
export function renewalAt(anchor: number, interval: Interval, count: number, timeZone: string): number {
  const wall = new Date((anchor + offsetAt(anchor, timeZone)) * 1000);
  const day = wall.getUTCDate();
  if (interval === "week") {
    wall.setUTCDate(day + 7 * count);
  } else {
    wall.setUTCMonth(wall.getUTCMonth() + MONTHS[interval] * count, day);
    if (wall.getUTCDate() !== day) wall.setUTCDate(0);
  }
  return instantOf(wall.getTime() / 1000, timeZone);
}

/** A time that the clocks repeat is taken the first time round, and one that they skip moves forward with them. */
function instantOf(wall: number, timeZone: string): number {
  const before = offsetAt(wall - DAY_SECONDS, timeZone);
  const after = offsetAt(wall + DAY_SECONDS, timeZone);
  return wall - ([before, after].find((offset) => offsetAt(wall - offset, timeZone) === offset) ?? before);
}

// Making a formatter costs far more than using one.
const formatters = new Map<string, Intl.DateTimeFormat>();

function offsetAt(instant: number, timeZone: string): number {
  const formatter = formatters.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  formatters.set(timeZone, formatter);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(formatter.format(instant * 1000)) ?? [];
  return (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
}
