import { civilDate, DAY_SECONDS, dayNumber } from "./calendar.js";

export const WHOLE_SECOND_LENGTH = "2026-04-01T00:00:00Z".length;

const TENS = Uint8Array.from({ length: 100 }, (_, value) => 48 + value / 10);
const ONES = Uint8Array.from({ length: 100 }, (_, value) => 48 + (value % 10));

/** Seconds since 1970 as "2026-04-01T00:00:00Z". `toISOString` alone would take longer than the rest of a case. */
export function formatInstant(seconds: number): string {
  const days = Math.floor(seconds / DAY_SECONDS);
  const { year: fullYear, month, day } = civilDate(days | 0);
  const time = (seconds - days * DAY_SECONDS) | 0;
  const century = (fullYear / 100) | 0;
  const year = fullYear - century * 100;
  const hour = (time / 3600) | 0;
  const minute = ((time / 60) | 0) - hour * 60;
  const second = time % 60;
  // biome-ignore format: a line for the date and one for the time, with "-", "T", ":" and "Z" between the digits
  return (String.fromCharCode as (...codes: (number | undefined)[]) => string)(
    TENS[century], ONES[century], TENS[year], ONES[year], 45, TENS[month], ONES[month], 45, TENS[day], ONES[day], 84,
    TENS[hour], ONES[hour], 58, TENS[minute], ONES[minute], 58, TENS[second], ONES[second], 90,
  );
}

const twoDigits = (text: string, at: number) => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11;

/** Whole seconds since 1970 of a valid UTC instant. Several times as fast as `Date.parse`, which a run would feel. */
export function parseInstant(text: string): number {
  const day = dayNumber(twoDigits(text, 0) * 100 + twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8));
  return day * DAY_SECONDS + twoDigits(text, 11) * 3600 + twoDigits(text, 14) * 60 + twoDigits(text, 17);
}
