/** Dates are counted in days since 1 January 1970, and instants in seconds since its first one. */
export const DAY_SECONDS = 86_400;

export interface CivilDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

const civilDates = new Map<number, CivilDate>();
const monthStarts = new Map<number, number>();

export function civilDate(dayNumber: number): CivilDate {
  let date = civilDates.get(dayNumber);
  if (!date) {
    const utc = new Date(dayNumber * DAY_SECONDS * 1000);
    date = { year: utc.getUTCFullYear(), month: utc.getUTCMonth() + 1, day: utc.getUTCDate() };
    civilDates.set(dayNumber, date);
  }
  return date;
}

/** A month outside 1 to 12 rolls over into the neighbouring years. */
export function dayNumber(year: number, month: number, day: number): number {
  const key = year * 12 + month;
  let start = monthStarts.get(key);
  if (start === undefined) {
    start = Date.UTC(year, month - 1, 1) / 1000 / DAY_SECONDS;
    monthStarts.set(key, start);
  }
  return start + day - 1;
}

/** The anchor's day of that month, or the month's last day if it is too short. */
export function anchoredDay(year: number, month: number, anchor: number): number {
  return Math.min(dayNumber(year, month, anchor), dayNumber(year, month + 1, 0));
}

export function addMonths(from: number, months: number): number {
  const { year, month, day } = civilDate(from);
  return anchoredDay(year, month + months, day);
}

/** The first 29 February in [from, to), if there is one. */
export function leapDayBetween(from: number, to: number): number | undefined {
  for (let { year } = civilDate(from); dayNumber(year, 2, 29) < to; year++) {
    const leapDay = dayNumber(year, 2, 29);
    if (leapDay >= from && leapDay < dayNumber(year, 3, 1)) return leapDay;
  }
  return undefined;
}
