import * as z from "zod";
import { anchoredDay, civilDate, DAY_SECONDS } from "../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { instantAt, localDay, localTime } from "../../billing/zone.js";
import { type CoreCase, intervalMonths } from "../core.js";
import { derivedFeature } from "./define.js";

type Subject = CoreCase & { trialEndsAt?: string };

/** Enough to reach a 29 February, past any year in which a clock change skips the billing time. */
const PERIODS_BACK_MAX = 60;

/** The instant from which the billing dates are counted. It keeps the 31st through a period that ends on 28 February. */
export const billingAnchors = derivedFeature("billingAnchor", z.string(), {
  label: "billing anchors",
  columns: { billingAnchor: { kind: "instant" } },
  noBearingOnAmounts: true,
  derive: anchorOf,
  dependsOn: (c: Subject) => [c.period, c.customer.timeZone, c.trialEndsAt === undefined],
  problem({ billingAnchor, period, customer }) {
    if (billingAnchor === undefined) return undefined;
    const months = intervalMonths[period.interval];
    // A first or an interrupted period has only one end on a billing date, and some vendors count dates in UTC.
    const fits = [customer.timeZone, "UTC"].some((zone) => {
      const dayOf = (instant: string) => localDay(zone, parseInstant(instant));
      return [period.start, period.end].some((end) => isBillingDay(dayOf(end), dayOf(billingAnchor), months));
    });
    if (fits) return undefined;
    return `is ${billingAnchor}, but billing each ${period.interval} from then gives neither the period's start nor its end. Correct or remove it.`;
  },
  facts: ({ billingAnchor }, { local }) => ({ Anchor: billingAnchor && local(billingAnchor) }),
});

function isBillingDay(day: number, anchorDay: number, months: number): boolean {
  if (months === 0) return (day - anchorDay) % 7 === 0;
  const [date, anchor] = [civilDate(day), civilDate(anchorDay)];
  const apart = (date.year - anchor.year) * 12 + date.month - anchor.month;
  return apart % months === 0 && day === anchoredDay(date.year, date.month, anchor.day);
}

/**
 * The latest that gives both ends of the period and is a year old, so that counting from it passes through a February.
 * A period that began with a trial is the first, and needs no such age. One that no anchor gives is anchored on its end.
 */
function anchorOf({ period, customer: { timeZone }, trialEndsAt }: Subject): string {
  const [start, end] = [parseInstant(period.start), parseInstant(period.end)];
  const [startDay, endDay] = [localDay(timeZone, start), localDay(timeZone, end)];
  const months = intervalMonths[period.interval];
  const { year, month, day } = civilDate(startDay);
  const date = Math.max(day, civilDate(endDay).day);
  const dayAt = (periods: number) =>
    months === 0 ? startDay + 7 * periods : anchoredDay(year, month + months * periods, date);
  // Where a clock change skips the billing time at one end, the other end still has it.
  const time = [localTime(timeZone, start), localTime(timeZone, end)].find(
    (one) => instantAt(timeZone, dayAt(0), one) === start && instantAt(timeZone, dayAt(1), one) === end,
  );
  if (time === undefined) return period.end;
  const youngest = trialEndsAt === undefined ? (months === 0 ? 52 : 12 / months) : 0;
  for (let back = youngest; back < PERIODS_BACK_MAX; back++) {
    const anchor = instantAt(timeZone, dayAt(-back), time);
    const hasDate = months === 0 || civilDate(dayAt(-back)).day === date;
    if (hasDate && localTime(timeZone, anchor) === time && anchor > 365 * DAY_SECONDS) return formatInstant(anchor);
  }
  return period.end;
}
