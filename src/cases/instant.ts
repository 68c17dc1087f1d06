import { DAY_SECONDS, dayNumber } from "./calendar.js";

export const WHOLE_SECOND_LENGTH = "2026-04-01T00:00:00Z".length;

const dateTexts = new Map<number, string>();
const timeTexts = new Map<number, string>();

/** Seconds since 1970 as "2026-04-01T00:00:00Z". */
export function formatInstant(seconds: number): string {
  const day = Math.floor(seconds / DAY_SECONDS);
  const time = seconds - day * DAY_SECONDS;
  let dateText = dateTexts.get(day);
  if (dateText === undefined) {
    dateText = new Date(seconds * 1000).toISOString().slice(0, 11);
    dateTexts.set(day, dateText);
  }
  let timeText = timeTexts.get(time);
  if (timeText === undefined) {
    timeText = `${new Date(time * 1000).toISOString().slice(11, 19)}Z`;
    timeTexts.set(time, timeText);
  }
  return dateText + timeText;
}

const twoDigits = (text: string, at: number) => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11;

/** Whole seconds since 1970 of a valid UTC instant. Several times as fast as `Date.parse`, which a run would feel. */
export function parseInstant(text: string): number {
  const day = dayNumber(twoDigits(text, 0) * 100 + twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8));
  return day * DAY_SECONDS + twoDigits(text, 11) * 3600 + twoDigits(text, 14) * 60 + twoDigits(text, 17);
}
