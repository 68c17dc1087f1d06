import { expect, test } from "vitest";
import cancel from "../../agents/cancel.js";
import cancelAgreeing from "../../agents/cancel-agreeing.js";
import switchPlan from "../../agents/switch.js";
import { requestFor } from "../../src/cases/request.js";
import { aCase } from "../support/cases.js";

const posted = (entries, account, side) => entries.find((entry) => entry.account === account)?.[side] ?? 0;
const creditFrom = (agent, changes) =>
  posted(
    agent(requestFor(agent === switchPlan ? "proration" : "cancellation", aCase(changes))),
    "unused_time_credit",
    "debit",
  );

test("an upgrade from 90.00 to 150.00 on day 20 of 30 credits 30.00, charges 50.00 and collects 20.00", () => {
  expect(switchPlan(requestFor("proration", aCase()))).toEqual([
    { account: "unused_time_credit", debit: 3000, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: 5000 },
    { account: "cash", debit: 2000, credit: 0 },
  ]);
});

test("a downgrade leaves the difference on the customer's balance", () => {
  const entries = switchPlan(requestFor("proration", aCase({ newPlan: { id: "lite", unitAmount: 3000, seats: 1 } })));
  expect(posted(entries, "customer_balance", "credit")).toBe(2000);
});

test("cancel gives back the day of the change, ignores the discount and rounds a half to the even coin", () => {
  expect(creditFrom(cancel, {})).toBe(3300);
  expect(creditFrom(cancel, { discount: { percent: 20 } })).toBe(3300);
  const halfLeft = { effectiveAt: "2026-04-16T00:00:00Z" };
  expect(creditFrom(cancel, { ...halfLeft, plan: { id: "p", unitAmount: 101, seats: 1 } })).toBe(50);
  expect(creditFrom(cancel, { ...halfLeft, plan: { id: "p", unitAmount: 103, seats: 1 } })).toBe(52);
});

test.each([
  ["a percentage off", { discount: { percent: 12.5 } }, 2625],
  ["an amount off", { discount: { amount: 600 } }, 2800],
  ["more off than the price", { discount: { amount: 9001 } }, 0],
  ["an exact half", { effectiveAt: "2026-04-15T00:00:00Z", plan: { id: "p", unitAmount: 101, seats: 1 } }, 51],
  [
    "a price that floats get wrong",
    { plan: { id: "p", unitAmount: 9_007_199_254_740_991, seats: 1 } },
    3002399751580330,
  ],
])("the agreeing pair give the same credit for %s", (_, changes, credit) => {
  expect(creditFrom(switchPlan, changes)).toBe(credit);
  expect(creditFrom(cancelAgreeing, changes)).toBe(credit);
});
