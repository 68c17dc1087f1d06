import { civilDate, DAY_SECONDS, dayNumber } from "./calendar.js";

export const WHOLE_SECOND_LENGTH = "2026-04-01T00:00:00Z".length;

const tens = (value: number) => 48 + (((value / 10) | 0) % 10);
const ones = (value: number) => 48 + (value % 10);

/** Seconds since 1970 as "2026-04-01T00:00:00Z". `toISOString` alone would take longer than the rest of a case. */
export function formatInstant(seconds: number): string {
  const days = Math.floor(seconds / DAY_SECONDS);
  const { year, month, day } = civilDate(days);
  const time = (seconds - days * DAY_SECONDS) | 0;
  const century = (year / 100) | 0;
  const hour = (time / 3600) | 0;
  const minute = ((time / 60) | 0) % 60;
  const second = time % 60;
  // biome-ignore format: a line for the date and one for the time, with "-", "T", ":" and "Z" between the digits
  return String.fromCharCode(
    tens(century), ones(century), tens(year), ones(year), 45, tens(month), ones(month), 45, tens(day), ones(day),
    84, tens(hour), ones(hour), 58, tens(minute), ones(minute), 58, tens(second), ones(second), 90,
  );
}

const twoDigits = (text: string, at: number) => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11;

/** Whole seconds since 1970 of a valid UTC instant. Several times as fast as `Date.parse`, which a run would feel. */
export function parseInstant(text: string): number {
  const day = dayNumber(twoDigits(text, 0) * 100 + twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8));
  return day * DAY_SECONDS + twoDigits(text, 11) * 3600 + twoDigits(text, 14) * 60 + twoDigits(text, 17);
}
