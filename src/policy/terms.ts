import { addMonths } from "../billing/calendar.js";
import { parseInstant } from "../billing/instant.js";
import { instantAt, localDay, localTime } from "../billing/zone.js";
import { type Case, type Interval, intervalMonths } from "../cases/case.js";

/** A moment within a period, as instants and as the customer's dates. */
export interface Span {
  start: number;
  end: number;
  at: number;
  startDay: number;
  endDay: number;
  atDay: number;
  /** 0 for a week. */
  months: number;
}

/** A case or a request, with its times read once for the many policies that will be tried on it. */
export interface Terms {
  source: Omit<Case, "newPlan"> & { newPlan?: Case["newPlan"] | undefined };
  span: Span;
  /** From the end of a trial that is still running. */
  afterTrial: Span | undefined;
  /** The new plan's own period, had it begun on the last billing day or been running since this one began. */
  newSpans: Record<"keep-day" | "keep-start", Span> | undefined;
}

function spanOf(timeZone: string, start: number, end: number, at: number, interval: Interval): Span {
  return {
    start,
    end,
    at,
    startDay: localDay(timeZone, start),
    endDay: localDay(timeZone, end),
    atDay: localDay(timeZone, at),
    months: intervalMonths[interval],
  };
}

export function termsOf(source: Terms["source"]): Terms {
  const { timeZone } = source.customer;
  const { start, end, interval } = source.period;
  const span = spanOf(timeZone, parseInstant(start), parseInstant(end), parseInstant(source.effectiveAt), interval);
  const trialEnd = source.trialEndsAt === undefined ? span.start : parseInstant(source.trialEndsAt);
  const newInterval = source.newPlan?.interval;
  return {
    source,
    span,
    afterTrial: trialEnd > span.at ? spanOf(timeZone, span.start, span.end, trialEnd, interval) : undefined,
    newSpans: newInterval && {
      "keep-day": newSpan(timeZone, span, newInterval, false),
      "keep-start": newSpan(timeZone, span, newInterval, true),
    },
  };
}

function newSpan(timeZone: string, span: Span, interval: Interval, fromStart: boolean): Span {
  const months = intervalMonths[interval];
  const weekly = months === 0 || (span.months === 0 && !fromStart);
  const step = fromStart && !weekly ? months : 1;
  const time = localTime(timeZone, span.start);
  const billingDay = (count: number) => (weekly ? span.startDay + 7 * count : addMonths(span.startDay, count));
  let passed = 0;
  while (instantAt(timeZone, billingDay(passed + step), time) <= span.at) passed += step;
  const startDay = billingDay(passed);
  const endDay = months === 0 ? startDay + 7 : weekly ? addMonths(startDay, months) : billingDay(passed + months);
  return spanOf(timeZone, instantAt(timeZone, startDay, time), instantAt(timeZone, endDay, time), span.at, interval);
}
