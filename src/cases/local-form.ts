import { formatInstant, parseInstant } from "../billing/instant.js";
import { instantAt, localDay, localTime } from "../billing/zone.js";
import { type Case, type CaseInput, completeCase } from "./case.js";

/** A case's times as its customer reads them, so that one can be changed while the others keep their meaning. */
export interface LocalForm {
  timeZone: string;
  interval: CaseInput["period"]["interval"];
  startDay: number;
  endDay: number;
  anchorTime: number;
  /** Dates from `startDay` to the change. */
  daysIn: number;
  effectiveTime: number;
}

export function localForm({ customer: { timeZone }, period, effectiveAt }: Case): LocalForm {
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

/** The case with some of its times changed. Earlier changes and a trial's end move along, and stay in their order. */
export function retime(source: Case, changes: Partial<LocalForm>): Case {
  const before = localForm(source);
  const { timeZone, interval, startDay, endDay, anchorTime, daysIn, effectiveTime } = { ...before, ...changes };
  const start = instantAt(timeZone, startDay, anchorTime);
  const end = instantAt(timeZone, endDay, anchorTime);
  const effective = Math.max(start, Math.min(end - 1, instantAt(timeZone, startDay + daysIn, effectiveTime)));

  const history = source.history.flatMap(({ plan, until }, index) => {
    const secondsBefore = parseInstant(source.effectiveAt) - parseInstant(until);
    const moved = Math.max(start + 1 + index, effective - secondsBefore);
    return moved < effective ? [{ plan, until: formatInstant(moved) }] : [];
  });
  const moved: Case = {
    ...source,
    customer: { ...source.customer, timeZone },
    period: { start: formatInstant(start), end: formatInstant(end), interval },
    history,
    effectiveAt: formatInstant(effective),
  };
  if (source.trialEndsAt) {
    const daysAfterChange =
      localDay(before.timeZone, parseInstant(source.trialEndsAt)) - before.startDay - before.daysIn;
    const trialEnd = instantAt(timeZone, startDay + Math.max(1, daysIn + daysAfterChange), anchorTime);
    moved.trialEndsAt = formatInstant(source.trialEndsAt === source.period.end ? end : Math.min(end, trialEnd));
  }
  if (moved.newPlan.interval === interval && source.period.interval !== interval) {
    moved.newPlan = { ...moved.newPlan, interval: source.period.interval };
  }
  return completeCase(moved);
}
