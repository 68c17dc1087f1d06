import { defaultPolicy } from "../../src/policy/dimensions.js";
import { givenOver } from "../../src/policy/life/given.js";

/** Subscribes on a month's last day, moves up, and takes back a cancellation. With these fields changed. */
export const aLife = (changes = {}) => ({
  id: "c_5d1f0a9e",
  customer: { id: "cus_1", currency: "USD", timeZone: "UTC" },
  currencyDecimals: 2,
  steps: [
    {
      at: "2026-01-31T00:00:00Z",
      operation: "subscribe",
      interval: "month",
      items: [{ id: "basic", unitAmount: 9000, seats: 1 }],
    },
    { at: "2026-02-14T00:00:00Z", operation: "change", items: [{ id: "pro", unitAmount: 15000, seats: 1 }] },
    { at: "2026-02-16T00:00:00Z", operation: "cancel", when: "period-end" },
    { at: "2026-02-20T00:00:00Z", operation: "reactivate" },
  ],
  until: "2026-04-01T00:00:00Z",
  ...changes,
});

/** What Stripe's rules bill for it. */
export const itsInvoices = [
  { at: "2026-01-31T00:00:00Z", credit: 0, charge: 9000 },
  { at: "2026-02-14T00:00:00Z", credit: 4500, charge: 7500 },
  { at: "2026-02-28T00:00:00Z", credit: 0, charge: 15000 },
  { at: "2026-03-31T00:00:00Z", credit: 0, charge: 15000 },
];

/** A subscription agent that follows the default policy with these changes. */
export const following =
  (changes = {}, shows = "lines") =>
  (life) => {
    const { invoices, refused } = givenOver({ ...defaultPolicy, ...changes }, life, shows);
    return { invoices: invoices.map(({ at, amounts }) => ({ at, ...amounts })), refused };
  };
