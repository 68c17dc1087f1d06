import { formatDate } from "../wording.js";

/** "20 Apr 2026, 14:05 UTC". */
export const formatMoment = (instant: string) => `${formatDate(instant)}, ${instant.slice(11, 16)} UTC`;

const relative = new Intl.RelativeTimeFormat("en-US");

/** "5 minutes ago", and the date once it is a week old. */
export function formatAgo(instant: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(instant)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  if (hours < 24) return relative.format(-hours, "hour");
  return hours < 7 * 24 ? relative.format(-Math.floor(hours / 24), "day") : formatDate(instant);
}

/** A share from 0 to 1 as a length in a chart. */
export const along = (share: number) => `${Number((share * 100).toFixed(3))}%`;
