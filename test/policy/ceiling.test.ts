import { expect, test } from "vitest";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { anyPolicy, readerOf } from "../../src/policy/family.js";
import { predict } from "../../src/policy/match.js";
import { termsOf } from "../../src/policy/terms.js";
import { aCase } from "../support/cases.js";
import { folderWith, ledgerdiff } from "../support/cli.js";

/** 19.99 a seat at half price, cancelled as the period begins. */
const halfPrice = (changes = {}, seats = 1) =>
  aCase({
    effectiveAt: "2026-04-01T00:00:00Z",
    plan: { id: "basic", unitAmount: 1999, seats },
    discount: { percent: 50 },
    ...changes,
  });
const whole = { ...defaultPolicy, effectiveDay: "unused" };
const creditUnder = (policy, subject) => predict({ ...whole, ...policy }, termsOf(subject), "cancellation").credit;

test.each([
  ["exact", 1, 1000],
  ["price", 1, 1000],
  ["discount", 1, 999],
  ["price", 10, 9995],
  ["seat", 10, 10_000],
])(
  "with discountRounding %s on %i seats, both ceilings come from an invoice of %i",
  (discountRounding, seats, paid) => {
    for (const creditBasis of ["paid", "list"]) {
      const policy = { discountRounding, creditBasis };
      expect(creditUnder({ ...policy, cap: "paid" }, halfPrice({}, seats))).toBe(paid);
      expect(creditUnder({ ...policy, priorCredits: "cap" }, halfPrice({ priorCredit: 500 }, seats))).toBe(paid - 500);
    }
  },
);

test("a credit on the list price depends on how the discount is rounded only where a ceiling holds it", () => {
  const missing = (policy, subject) => {
    const reader = readerOf({ ...anyPolicy, ...whole, creditBasis: "list", discountRounding: undefined, ...policy });
    predict(reader, termsOf(subject), "cancellation");
    return reader.missing;
  };
  const late = halfPrice({ effectiveAt: "2026-04-28T00:00:00Z", priorCredit: 100 });
  expect(missing({ cap: "paid", priorCredits: "cap" }, late)).toBeUndefined();
  expect(missing({ cap: "none" }, halfPrice())).toBeUndefined();
  expect(missing({ cap: "paid" }, halfPrice())).toBe("discountRounding");
});

test("after 5.00 was credited on 19.99 at half price, an agent that rounds the discount rightly gives 4.99", async () => {
  const agent = `
    export default function cancel({ plan, discount, priorCredit = 0, cycleDays, day }, { options }) {
      const list = plan.unitAmount * plan.seats;
      const off = discount?.amount ?? Math.round((list * Math.round((discount?.percent ?? 0) * 100)) / 10000);
      const paid = Math.max(0, list - off);
      const ceiling = options.ceiling === "invoice" || !discount?.percent ? paid : Math.round(list * (1 - discount.percent / 100));
      const credit = Math.max(0, Math.min(Math.round((paid * (cycleDays - day + 1)) / cycleDays), ceiling - priorCredit));
      return [{ account: "unused_time_credit", debit: credit }, { account: "customer_balance", credit }];
    }`;
  const capped = (ceiling) => ({ role: "cancellation", module: "./cancel.mjs", options: { ceiling } });
  const folder = folderWith({
    "cancel.mjs": agent,
    "case.json": halfPrice({ priorCredit: 500 }),
    "ledgerdiff.config.json": {
      agents: { right: capped("invoice"), over: capped("nearest") },
      policy: { effectiveDay: "unused", discountRounding: "discount", priorCredits: "cap", rounding: "half-up" },
    },
  });
  const { code, json } = await ledgerdiff(folder, "run", "--cases-file", "case.json", "--json");
  expect([code, json.findings.map(({ agent }) => agent)]).toEqual([1, ["over"]]);
  expect(json.findings[0].example.observations.right.entries[0].debit).toBe(499);
});
