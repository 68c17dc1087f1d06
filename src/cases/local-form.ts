import { parseInstant } from "../billing/instant.js";
import { localDay, localTime } from "../billing/zone.js";
import type { CoreCase, Interval } from "./core.js";

/** A case's times as its customer reads them, so that one can be changed while the others keep their meaning. */
export interface LocalForm {
  timeZone: string;
  interval: Interval;
  startDay: number;
  endDay: number;
  anchorTime: number;
  /** Dates from `startDay` to the change. */
  daysIn: number;
  effectiveTime: number;
}

export function localForm({ customer: { timeZone }, period, effectiveAt }: CoreCase): LocalForm {
  const [start, effective] = [parseInstant(period.start), parseInstant(effectiveAt)];
  const startDay = localDay(timeZone, start);
  return {
    timeZone,
    interval: period.interval,
    startDay,
    endDay: localDay(timeZone, parseInstant(period.end)),
    anchorTime: localTime(timeZone, start),
    daysIn: localDay(timeZone, effective) - startDay,
    effectiveTime: localTime(timeZone, effective),
  };
}
