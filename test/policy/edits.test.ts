import { expect, test } from "vitest";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { editSchema } from "../../src/policy/edits/schema.js";
import { editText } from "../../src/policy/edits/wording.js";
import { amountsUnder } from "../../src/policy/model.js";

/** A third of April is left, so that with no edit the credit is 3,000 and the charge 5,000. */
const request = {
  operation: "change",
  id: "case",
  customer: { id: "customer", currency: "USD", timeZone: "UTC" },
  currencyDecimals: 2,
  period: { start: "2026-04-01T00:00:00Z", end: "2026-05-01T00:00:00Z", interval: "month" },
  effectiveAt: "2026-04-20T12:00:00Z",
  day: 20,
  cycleDays: 30,
  plan: { id: "basic", unitAmount: 3000, seats: 3 },
  newPlan: { id: "pro", unitAmount: 5000, seats: 3 },
  history: [],
};

// biome-ignore format: a table, one edit a line
test.each([
  ["as if there were one seat", { slot: "seats", op: "set", by: 1 }, 1000, 1667],
  ["as if there were at most 2 seats", { slot: "seats", op: "atMost", by: 2 }, 2000, 3333],
  ["the credit is as if there were one seat fewer", { slot: "seats", op: "add", by: -1, line: "credit" }, 2000, 5000],
  ["as if the change came 7 days earlier", { slot: "at", op: "add", by: -7, of: "days" }, 5100, 8500],
  ["as if the period ended 5 days earlier", { slot: "end", op: "add", by: -5, of: "days" }, 1800, 3000],
  ["as if the time left were rounded down to a multiple of 7 days", { slot: "left", op: "step", by: 7, rounding: "down" }, 2100, 3500],
  ["as if the period were 25 days long, with as many days left", { slot: "of", op: "set", by: 25 }, 3600, 6000],
  ["as if the period were 25 days long, with as many days used", { slot: "length", op: "set", by: 25 }, 1800, 3000],
  ["the charge is 10% more", { slot: "amount", op: "scale", by: 11, per: 10, line: "charge" }, 3000, 5500],
  ["the credit is 25% less", { slot: "exact", op: "scale", by: 3, per: 4, line: "credit" }, 2250, 5000],
  ["the charge is 5 whole currency units more", { slot: "amount", op: "add", by: 5, of: "major", line: "charge" }, 3000, 5500],
  ["the credit is capped at 20% of the plan's list price", { slot: "amount", op: "atMost", by: 1, per: 5, of: "planPrice", line: "credit" }, 1800, 5000],
  ["the charge is at least 6,000 minor units", { slot: "amount", op: "atLeast", by: 6000, line: "charge" }, 3000, 6000],
  ["the credit and the charge are each waived when under 4,000 minor units", { slot: "amount", op: "waive", by: 4000 }, 0, 5000],
  ["the credit and the charge are each rounded up to a multiple of 700 minor units", { slot: "exact", op: "step", by: 700, rounding: "up" }, 3500, 5600],
  ["the net is 10% more", { slot: "net", op: "scale", by: 11, per: 10 }, 3000, 5200],
  ["as if the time used were at least 25 days", { slot: "used", op: "atLeast", by: 25 }, 1500, 2500],
  ["as if every month had 31 days, with as many days left", { slot: "of", op: "set", by: 31, of: "daysAMonth" }, 2903, 4839],
  ["the credit is 10% less, but by at most 250 minor units", { slot: "amount", op: "scale", by: 9, per: 10, moves: { bound: "atMost", by: 250 }, line: "credit" }, 2750, 5000],
  ["the charge is 5% more, but by at least 3 whole currency units", { slot: "amount", op: "scale", by: 21, per: 20, moves: { bound: "atLeast", by: 3, of: "major" }, line: "charge" }, 3000, 5300],
  ["the charge is 10% more, and 30 minor units more", { parts: [{ slot: "amount", op: "scale", by: 11, per: 10 }, { slot: "amount", op: "add", by: 30 }], line: "charge" }, 3000, 5530],
  ["as if the share of the period were first rounded up to 2 decimal places", { rounds: "share", places: 2, rounding: "up" }, 3060, 5100],
  ["as if the share of the period were first rounded up to 2 decimal places, and the credit were the price less the time used", { rounds: "share", places: 2, rounding: "up", ofUsed: true }, 2970, 5100],
  ["as if the price of an hour were first rounded down to a whole minor unit", { rounds: "hour", places: 0, rounding: "down" }, 2880, 4800],
  ["as if the price of a day for one seat were first rounded to 1 decimal place", { rounds: "seat-day", places: 1, of: "major" }, 3000, 5100],
  ["as if only Mondays to Fridays were counted", { variant: "weekdays-only" }, 3273, 5455],
  ["as if the time used were the time left", { variant: "time-used" }, 6000, 10_000],
  ["as if only the difference between the charge and the credit were given", { variant: "one-line" }, 0, 2000],
  ['the credit is as if it answered "Does the day of the change count as used?" with "no, so it earns a credit"', { dimension: "effectiveDay", value: "unused", line: "credit" }, 3300, 5000],
])("%s", (text, edit, credit, charge) => {
  expect(editText(editSchema.parse(edit))).toBe(text);
  expect(amountsUnder(defaultPolicy, request, [edit])).toMatchObject({ credit, charge });
});

// biome-ignore format: a table, one edit a line
test.each([
  ["the new plan's price is converted to the old interval", { variant: "at-old-interval" }, { newPlan: { ...request.newPlan, interval: "quarter" } }, 3000, 1667],
  ["an amount of nothing becomes the price", { variant: "nothing-is-whole", line: "credit" }, { effectiveAt: "2026-04-30T12:00:00Z", day: 30 }, 9000, 0],
  ["30 April and a month is 31 May", { slot: "of", op: "set", by: 1, of: "onFromStartSticking", line: "charge" }, { period: { start: "2026-04-30T00:00:00Z", end: "2026-05-30T00:00:00Z", interval: "month" }, effectiveAt: "2026-05-19T12:00:00Z" }, 3000, 4839],
  ["31 March less a month is 3 March", { slot: "of", op: "set", by: 1, of: "backFromEndOverflowing" }, { period: { start: "2026-02-28T00:00:00Z", end: "2026-03-31T00:00:00Z", interval: "month" }, effectiveAt: "2026-03-23T12:00:00Z" }, 2250, 3750],
])("%s", (_, edit, changes, credit, charge) => {
  expect(amountsUnder(defaultPolicy, { ...request, ...changes }, [editSchema.parse(edit)])).toMatchObject({ credit, charge });
});

test("where only the net is rounded, an edit of the charge's days is rounded once too", () => {
  const prices = {
    plan: { id: "basic", unitAmount: 1000, seats: 1 },
    newPlan: { id: "pro", unitAmount: 1501, seats: 1 },
  };
  const edit = { slot: "of", op: "set", by: 29, line: "charge" };
  const { credit, charge } = amountsUnder({ ...defaultPolicy, roundAt: "net" }, { ...request, ...prices }, [edit]);
  // 517.59 less 333.33, where two roundings would give 185.
  expect(charge - credit).toBe(184);
});

const january = {
  period: { start: "2026-01-15T00:00:00Z", end: "2026-02-15T00:00:00Z", interval: "month" },
  effectiveAt: "2026-01-31T12:00:00Z",
  day: 17,
  cycleDays: 31,
};
const onThirtieth = { ...january, effectiveAt: "2026-01-30T12:00:00Z", day: 16 };
const upgraded = { history: [{ plan: { id: "lite", unitAmount: 2000, seats: 3 }, until: "2026-04-10T12:00:00Z" }] };
const yearly = { id: "yearly", unitAmount: 30_000, seats: 3, interval: "year" };

// biome-ignore format: a table, one edit a line
test.each([
  ["a yearly plan that costs less by the year waits", { variant: "cheaper-by-year" }, { newPlan: yearly }, 0, 0],
  ["a year from an anchor on 1 May has ten days left", { variant: "periods-from-anchor" }, { newPlan: yearly, billingAnchor: "2025-05-01T00:00:00Z" }, 3000, 2466],
  ["a downgrade gives back no more than was paid", { variant: "owed-at-most-paid" }, { discount: { percent: 90 }, newPlan: { id: "small", unitAmount: 300, seats: 1 } }, 300, 0],
  ["12.75% off, cut to a whole percent, is 12% off", { slot: "percentOff", op: "step", by: 1, rounding: "down" }, { discount: { percent: 12.75 } }, 2640, 4400],
  ["an average month has 30.4375 days", { slot: "of", op: "set", by: 487, per: 16 }, {}, 2957, 4928],
  ["a month from 31 January has 28 days", { slot: "of", op: "set", by: 1, of: "onFromChange" }, january, 4500, 7500],
  ["a month from 15 January has 31 days", { slot: "of", op: "set", by: 1, of: "onFromStart" }, january, 4065, 6774],
  ["included tax of 20% leaves five sixths", { dimension: "tax", value: "out-first" }, { tax: { percent: 20, inclusive: true } }, 2500, 4167],
  ["the month on from 31 January has 28 days, of which 15 are left", { variant: "months-onward" }, onThirtieth, 4821, 8036],
  ["stepping back from 28 February leaves 18 of 31 days", { variant: "months-onward-drifting" }, onThirtieth, 5226, 8710],
  ["the period began on a plan of 6,000, so 3,000 more is due", { variant: "less-opening-invoice" }, upgraded, 3000, 8000],
  ["the earlier upgrade was prorated at 2,000, so 1,000 more is due", { variant: "less-all-prorated" }, upgraded, 3000, 6000],
  ["an invoice of 6,000 leaves 3,000 more due", { variant: "less-invoiced" }, { invoiced: { amount: 6000, from: "2026-04-01T00:00:00Z", to: "2026-05-01T00:00:00Z" } }, 3000, 8000],
  ["taken as a fifth of the price, it leaves four fifths", { variant: "tax-on-gross-first" }, { tax: { percent: 20, inclusive: true } }, 2400, 4000],
  ["a discount that counts only in what was paid is clawed back", { variant: "discount-only-in-paid" }, { discount: { percent: 10 } }, 3000, 5900],
  ["the lines can be swapped", { variant: "lines-swapped" }, {}, 5000, 3000],
  ["a used half that goes up takes the credit's half down", { variant: "used-rounded" }, { effectiveAt: "2026-04-15T12:00:00Z", day: 15, plan: { id: "basic", unitAmount: 999, seats: 1 } }, 499, 7500],
  ["a hundredth of 50% off is half a percent", { slot: "percentOff", op: "scale", by: 1, per: 100 }, { discount: { percent: 50 } }, 2985, 4975],
])("%s", (_, edit, changes, credit, charge) => {
  expect(amountsUnder(defaultPolicy, { ...request, ...changes }, [edit])).toMatchObject({ credit, charge });
});

test("a markup comes before the rounding to whole units", () => {
  const edit = { slot: "exact", op: "scale", by: 103, per: 100 };
  expect(amountsUnder({ ...defaultPolicy, roundTo: "major" }, request, [edit])).toMatchObject({
    credit: 3100,
    charge: 5200,
  });
});

test.each(["paid", "list"])("a discount that is taken off twice comes off twice, on the basis %s", (creditBasis) => {
  const halfOff = { ...request, discount: { percent: 50 } };
  const amounts = amountsUnder({ ...defaultPolicy, creditBasis }, halfOff, [{ variant: "discount-twice" }]);
  expect(amounts).toMatchObject({ credit: 750, charge: 1250 });
});

test("a price that stands for the net is said to be the new plan's", () => {
  const text = editText({ slot: "net", op: "set", by: 1, of: "paidPrice" });
  expect(text).toBe("the net is the new plan's price after the discount");
});

// biome-ignore format: a table, one edit a line
test.each([
  ["as if a change on a Saturday or a Sunday came on the Monday", { variant: "next-weekday" }, { effectiveAt: "2026-04-18T12:00:00Z" }, {}, 3000],
  ["as if the change, but not the period, were dated in Asia/Tokyo", { variant: "change-in-Asia/Tokyo" }, { effectiveAt: "2026-04-20T16:00:00Z" }, {}, 2700],
  ["as if a percentage discount were taken off by dividing by one plus its rate", { variant: "percent-divided" }, { discount: { percent: 25 } }, {}, 2400],
  ["as if the seats times the share of the period were first rounded to 2 decimal places", { rounds: "quantity", places: 2 }, { plan: { id: "basic", unitAmount: 3000, seats: 2 } }, {}, 2010],
  ["as if the change came at the nearest multiple of 30 minutes", { slot: "at", op: "step", by: 30, of: "minutes", rounding: "half-up" }, { effectiveAt: "2026-04-20T11:46:00Z" }, { timeUnit: "second" }, 3150],
])("on a case that shows it, the credit is %s", (text, edit, fields, answers, credit) => {
  const amounts = amountsUnder({ ...defaultPolicy, ...answers }, { ...request, ...fields }, [edit]);
  expect([editText(edit), amounts.credit]).toEqual([text, credit]);
});

test("another rounding in both lines rounds the tax too, as that policy would, and in one line it doesn't", () => {
  const taxed = { ...request, tax: { percent: 19, inclusive: true } };
  const edit = { dimension: "rounding", value: "down" };
  expect(amountsUnder(defaultPolicy, taxed, [edit])).toEqual(
    amountsUnder({ ...defaultPolicy, rounding: "down" }, taxed),
  );
  expect(amountsUnder(defaultPolicy, taxed, [edit]).credit).toBe(2522);
  expect(amountsUnder(defaultPolicy, taxed, [{ ...edit, line: "credit" }]).credit).toBe(2521);
});
