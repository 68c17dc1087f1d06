import { correctSteps as correct, DAY_MS, dateIn, wallClockMs } from "./correct-agent.mjs";

const MONTHS = { month: 1, quarter: 3, "half-year": 6, year: 12 };
const startOf = (r) => new Date(dateIn(r.customer.timeZone, r.period.start) * DAY_MS);
const offsetMs = (r, instant) => wallClockMs(r.customer.timeZone, instant) - Date.parse(instant);
const msLeft = (r) => Date.parse(r.period.end) - Date.parse(r.effectiveAt);

/** The period's end worked out afresh from its start, where it should have been read. */
function endingOn(endOf) {
  const periodDays = (r) => {
    if (r.period.interval === "week") return r.cycleDays;
    const start = startOf(r);
    const month = start.getUTCMonth() + MONTHS[r.period.interval];
    return (endOf(start.getUTCFullYear(), month, start.getUTCDate(), r) - start.getTime()) / DAY_MS;
  };
  return { periodDays, daysLeft: (r) => Math.max(0, periodDays(r) - r.day) };
}

function leapDaysBetween(from, to) {
  const years = [from, to].map((day) => new Date(day * DAY_MS).getUTCFullYear());
  const leapDays = [...new Set(years)].filter((year) => year % 4 === 0).map((year) => Date.UTC(year, 1, 29) / DAY_MS);
  return leapDays.filter((day) => from <= day && day < to).length;
}

export const timeFaults = {
  "fixed-30-day-divisor": {
    causes: ["divisor"],
    // Over a year, 364 days left of 360 is more than the plan costs.
    also: ["credit-ceiling"],
    steps: { periodDays: (r) => (r.period.interval === "week" ? 7 : 30 * MONTHS[r.period.interval]) },
  },
  "fixed-365-divisor": {
    rare: true,
    steps: { periodDays: (r) => (r.period.interval === "year" ? 365 : r.cycleDays) },
  },
  "february-always-28-days": {
    rare: true,
    steps: {
      periodDays(r, s) {
        const [start, end] = [r.period.start, r.period.end].map((instant) => s.dateOf(r, s, instant));
        return r.cycleDays - leapDaysBetween(start, end);
      },
    },
  },
  "switch-day-counted-twice": {
    steps: { chargeDays: (r, s) => correct.chargeDays(r, s) + (s.newTotal(r, s) > s.oldTotal(r, s) ? 1 : 0) },
  },
  "switch-day-given-back": {
    causes: ["effectiveDay"],
    steps: { daysLeft: (r) => r.cycleDays - r.day + 1 },
  },
  "anchor-drift": {
    rare: true,
    steps: endingOn((year, month, day) => Math.min(Date.UTC(year, month, day), Date.UTC(year, month + 1, 0))),
  },
  "month-end-overflows": {
    rare: true,
    steps: endingOn((year, month, day, r) =>
      Math.max(Date.UTC(year, month, day), dateIn(r.customer.timeZone, r.period.end) * DAY_MS),
    ),
  },
  "clamped-periods-dont-tile": {
    rare: true,
    steps: {
      daysLeft: (r) =>
        r.period.interval === "year" && startOf(r).toISOString().includes("-02-29") ? 0 : correct.daysLeft(r),
    },
  },
  "dst-shifts-anchor": {
    rare: true,
    needs: ["timeZones"],
    steps: {
      daysLeft(r, s) {
        const today = Math.floor((Date.parse(r.effectiveAt) + offsetMs(r, r.period.start)) / DAY_MS);
        return Math.max(0, s.dateOf(r, s, r.period.end) - today - 1);
      },
    },
  },
  "dst-short-day-dropped": {
    rare: true,
    needs: ["timeZones"],
    steps: { periodDays: (r) => Math.floor((Date.parse(r.period.end) - Date.parse(r.period.start)) / DAY_MS) },
  },
  "dst-long-day-added": {
    rare: true,
    needs: ["timeZones"],
    steps: { periodDays: (r) => Math.ceil((Date.parse(r.period.end) - Date.parse(r.period.start)) / DAY_MS) },
  },
  "utc-date-not-local": {
    causes: ["timeZone"],
    needs: ["timeZones"],
    steps: {
      periodDays: (r) => dateIn("UTC", r.period.end) - dateIn("UTC", r.period.start),
      daysLeft: (r) => Math.max(0, dateIn("UTC", r.period.end) - dateIn("UTC", r.effectiveAt) - 1),
    },
  },
  "tz-double-renewal": {
    rare: true,
    needs: ["timeZones"],
    steps: {
      wasPaid: (r, s) =>
        correct.wasPaid(r) && !(r.day === 1 && dateIn("UTC", r.effectiveAt) !== s.dateOf(r, s, r.effectiveAt)),
    },
  },
  "stub-period-denominator": {
    needs: ["history"],
    steps: {
      periodDays: (r, s) =>
        Math.max(1, s.dateOf(r, s, r.period.end) - s.dateOf(r, s, r.history.at(-1)?.until ?? r.period.start)),
    },
  },
  "fraction-not-clamped": {
    rare: true,
    causes: ["whole-amounts"],
    needs: ["anchorTimes"],
    steps: { daysLeft: (r, s) => s.dateOf(r, s, r.period.end) - s.dateOf(r, s, r.effectiveAt) - 1 },
  },
  "trial-end-off-by-one": {
    needs: ["trials"],
    steps: { creditDays: (r, s) => Math.max(0, correct.creditDays(r, s) - (r.trialEndsAt > r.effectiveAt ? 1 : 0)) },
  },
  "credit-before-renewal-billed": {
    rare: true,
    steps: {
      wasPaid: (r) => correct.wasPaid(r) && Date.parse(r.effectiveAt) - Date.parse(r.period.start) >= 3_600_000,
    },
  },
  "last-second-in-next-period": {
    rare: true,
    steps: { daysLeft: (r) => (msLeft(r) <= 1000 ? r.cycleDays - 1 : correct.daysLeft(r)) },
  },
  "epoch-unit-mix": {
    // With the end in milliseconds and the rest in seconds, almost all of the period seems to be left.
    steps: { creditDays: (r) => r.cycleDays },
  },
  "prorate-from-first-start": {
    needs: ["history"],
    steps: { chargeDays: (r, s) => (r.history.length > 0 ? r.cycleDays - 1 : correct.chargeDays(r, s)) },
  },
  "interval-change-double-advance": {
    needs: ["intervalChanges"],
    steps: { charge: (r, s) => correct.charge(r, s) * (r.newPlan?.interval ? 2 : 1) },
  },
  "downgrade-waits-for-period-end": {
    causes: ["timing"],
    steps: { entries: (r, s) => (s.newTotal(r, s) < s.oldTotal(r, s) ? [] : correct.entries(r, s)) },
  },
};
