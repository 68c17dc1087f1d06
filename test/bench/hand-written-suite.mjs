// What a team would write without ledgerdiff: one fast-check property over the same kind of cases, storing nothing.
// It borrows our calendar code, so that dates cost it no more than they cost us.
// node test/bench/hand-written-suite.mjs CASES CANCEL_MODULE SWITCH_MODULE
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { anchoredDay } from "../../build/billing/calendar.js";
import { formatInstant } from "../../build/billing/instant.js";
import { instantAt, localDay } from "../../build/billing/zone.js";

const [numRuns, ...paths] = process.argv.slice(2);
const [cancel, change] = await Promise.all(paths.map(async (path) => (await import(pathToFileURL(path))).default));

const price = fc.oneof(
  fc.constantFrom(0, 999, 1999, 9000),
  fc.integer({ min: 1, max: 10_000_000 }),
  fc.integer({ min: 2 ** 31, max: 2 ** 32 }),
);
const plan = fc.record({
  id: fc.constantFrom("basic", "pro"),
  unitAmount: price,
  seats: fc.oneof(fc.constant(1), fc.integer({ min: 2, max: 250 })),
});
const share = fc.integer({ min: 0, max: 1_000_000 });
const cases = fc
  .record({
    currency: fc.constantFrom(["USD", 2], ["EUR", 2], ["JPY", 0], ["KWD", 3]),
    timeZone: fc.constantFrom(
      "UTC",
      "America/New_York",
      "America/Los_Angeles",
      "Europe/Berlin",
      "Asia/Tokyo",
      "Australia/Sydney",
    ),
    interval: fc.constantFrom(["month", 1], ["quarter", 3], ["year", 12], ["week", 0]),
    year: fc.integer({ min: 2024, max: 2029 }),
    month: fc.integer({ min: 1, max: 12 }),
    anchor: fc.integer({ min: 1, max: 31 }),
    time: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 86_399 })),
    position: share,
    plan,
    newPlan: fc.option(plan, { freq: 2 }),
    history: fc.array(fc.tuple(plan, share), { maxLength: 2 }),
    discount: fc.option(
      fc.oneof(fc.record({ percent: fc.integer({ min: 1, max: 100 }) }), fc.record({ amount: price })),
      { freq: 2, nil: undefined },
    ),
  })
  .map(({ currency, timeZone, interval: [interval, months], year, month, anchor, time, position, ...plans }) => {
    const startDay = anchoredDay(year, month, anchor);
    const endDay = months ? anchoredDay(year, month + months, anchor) : startDay + 7;
    const [start, end] = [instantAt(timeZone, startDay, time), instantAt(timeZone, endDay, time)];
    const within = (to, millionths) => start + Math.floor(((to - start) * millionths) / 1e6);
    const effective = within(end - 1, position);
    return {
      id: "c_1",
      customer: { id: "cus_1", currency: currency[0], timeZone },
      period: { start: formatInstant(start), end: formatInstant(end), interval },
      plan: plans.plan,
      history: plans.history
        .sort((a, b) => a[1] - b[1])
        .map(([held, at]) => ({ plan: held, until: formatInstant(within(effective, at)) })),
      effectiveAt: formatInstant(effective),
      newPlan: plans.newPlan ?? { id: "free", unitAmount: 0, seats: 1 },
      discount: plans.discount,
      cycleDays: endDay - startDay,
      day: Math.min(endDay - startDay, localDay(timeZone, effective) - startDay + 1),
      currencyDecimals: currency[1],
    };
  });

const sum = (entries, side, account) =>
  entries.reduce((total, entry) => total + (!account || entry.account === account ? entry[side] : 0), 0);
fc.assert(
  fc.property(cases, (subject) => {
    const ledgers = [
      cancel({ ...subject, operation: "cancel", newPlan: undefined }),
      change({ ...subject, operation: "change" }),
    ];
    const [one, other] = ledgers.map((entries) => sum(entries, "debit", "unused_time_credit"));
    return one === other && ledgers.every((entries) => sum(entries, "debit") === sum(entries, "credit"));
  }),
  { numRuns: Number(numRuns), seed: 1 },
);
