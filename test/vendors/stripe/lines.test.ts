import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amountsOf, entriesOf, linesOfChange } from "../../../src/vendors/stripe/lines.js";
import { booksOf } from "./support.js";

const PERIOD_END = 1_765_391_407;

function aLine(amount, { proration = true, item = "si_plan", start = PERIOD_END - 100, ...rest } = {}) {
  const parent = { invoice_item_details: null, subscription_item_details: { proration, subscription_item: item } };
  return { amount, discount_amounts: [], taxes: [], parent, period: { start, end: PERIOD_END }, ...rest };
}

function read(invoice, item = "si_plan") {
  const entries = entriesOf(amountsOf(linesOfChange(invoice.lines.data, item, PERIOD_END)), invoice);
  return booksOf({ outcome: "answered", entries });
}

const paid = (amount_paid, data) => ({
  amount_paid,
  amount_remaining: 0,
  starting_balance: 0,
  ending_balance: 0,
  lines: { data },
});

const swapped = { unused_time_credit: 2500, deferred_revenue: -25000, cash: 22500 };

test("lines are read by their sign, in whatever order they come", () => {
  expect(read(paid(22500, [aLine(25000), aLine(-1500), aLine(-1000)]))).toEqual(swapped);
});

test("a proration that hangs from an invoice item counts too", () => {
  const parent = { invoice_item_details: { proration: true }, subscription_item_details: null };
  expect(read(paid(22500, [aLine(-2500, { parent }), aLine(25000, { parent })]))).toEqual(swapped);
});

test("the next renewal and another item's usage are no part of the change", () => {
  const others = [
    aLine(25000, { proration: false, start: PERIOD_END }),
    aLine(70, { proration: false, item: "si_use" }),
  ];
  expect(read(paid(22500, [aLine(-2500), aLine(25000), ...others]))).toEqual(swapped);
});

test("an itemised discount comes off its line", () => {
  const lines = [
    aLine(-5000, { discount_amounts: [{ amount: -2500 }] }),
    aLine(50000, { discount_amounts: [{ amount: 25000 }] }),
  ];
  expect(read(paid(22500, lines))).toEqual(swapped);
});

// Real replies from pay-rails/pay's cassettes (API 2025-10-29.clover). They are not in this repository.
const folder = process.env.LEDGERDIFF_STRIPE_RECORDINGS;
test.runIf(folder).each(["pay-2025-11-clover-swap.json", "pay-2025-11-clover-swap-and-invoice.json"])(
  "the recording %s reads as a credit of 25.00 and a charge of 250.00",
  (name) => {
    const { response } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    expect(read(response.latest_invoice, response.items.data[0].id)).toEqual(swapped);
  },
);
