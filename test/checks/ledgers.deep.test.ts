import { expect, test } from "vitest";
import { charts } from "../../src/billing/chart.js";
import { readLedger } from "../../src/billing/ledger.js";
import { caseAt } from "../../src/cases/generate.js";
import { storedCases } from "../../src/runs/stored-cases.js";
import { following, project, summary } from "../support/run.js";

const right = following();
const line = (account, debit, credit, more) => ({ account, debit, credit, ...more });
const amounts = (request) => {
  const { credit, totals } = readLedger(right(request), charts.standard, 0);
  return { credit, charge: totals[3] };
};
const cancelling = (post) => (request) => post(amounts(request).credit, request);
const issue = (credit) => line("unused_time_credit", credit, 0);

test.each([
  ["balance", (credit) => [issue(credit), line("customer_balance", 0, credit + 7)]],
  ["one-side", (credit) => [issue(credit), line("customer_balance", 5, credit + 5)]],
  ["whole-amounts", (credit) => [issue(credit + 0.5), line("customer_balance", 0, credit + 0.5)]],
  ["whole-amounts", (credit) => [issue(credit), line("customer_balance", -credit, 0)]],
  ["known-accounts", (credit) => [issue(credit), line("wallet", 0, credit)]],
  [
    "conservation",
    (credit) => [issue(credit), line("customer_balance", 0, credit + 9), line("rounding_residual", 9, 0)],
  ],
])("an agent that breaks %s gets that violation first of all", async (property, post) => {
  const report = await project(cancelling(post), right).run();
  expect(report.findings[0]).toMatchObject({ kind: "violation", property, agent: "cancel" });
  expect(report.findings.filter(({ kind }) => kind !== "violation")).toEqual([]);
});

test("dollars posted for cents are named as such", async () => {
  const dollars = cancelling((credit) => [issue(credit / 100), line("customer_balance", 0, credit / 100)]);
  const { findings } = await project(dollars, right).run();
  expect(findings.find(({ property }) => property === "whole-amounts").detail).toMatch(/did you mean \d+\?/);
});

test("a credit split three ways must post its remainder to rounding_residual", async () => {
  const split = (withRemainder) => (request) => {
    const { credit, charge } = amounts(request);
    const third = Math.floor(credit / 3);
    const parts = ["cash", "customer_balance", "accounts_receivable"].map((account) => line(account, 0, third));
    const remainder = withRemainder ? [line("rounding_residual", 0, credit - 3 * third)] : [];
    return [issue(credit), ...parts, ...remainder, line("cash", charge, 0), line("deferred_revenue", 0, charge)];
  };
  expect(summary(await project(split(true), split(true)).run())).toEqual([]);
  expect(summary(await project(split(false), split(true)).run())).toContain("violation conservation cancel open");
});

test("a 30-day divisor in a 31-day month credits more than the plan costs", async () => {
  const thirty = following({ divisor: "30", effectiveDay: "unused" });
  const report = await project(thirty, thirty).run();
  expect(summary(report)).toEqual(["violation credit-ceiling cancel open", "violation credit-ceiling switch open"]);
  expect(report.findings[0].detail).toBe("Credited $93.00 on a plan that costs $90.00.");
});

test("line order, lines of zero, split lines and generated ids are not differences", async () => {
  let ids = 0;
  const untidy = cancelling((credit) =>
    [
      line("customer_balance", 0, credit),
      line("cash", 0, 0),
      issue(Math.floor(credit / 2)),
      issue(Math.ceil(credit / 2)),
    ].map((entry) => ({ ...entry, id: ids++ })),
  );
  expect((await project(untidy, right).run()).totals).toMatchObject({ matched: 300 });
});

test("any other field is a difference, unless the configuration ignores it", async () => {
  const noting = (memo) => (request) => right(request).map((entry) => ({ ...entry, memo }));
  const { findings } = await project(noting("a"), noting("b")).run();
  expect(findings.map(({ subject }) => subject)).toEqual(["field:memo"]);
  expect(findings[0].example.rows[0].differs).toEqual(["memo"]);
  expect((await project(noting("a"), noting("b"), { ignoreFields: ["memo"] }).run()).verdict).toBe("pass");
});

test("a credit kept as a liability is compared as issued, though its account ends at zero", async () => {
  const liability = (request) => {
    const { credit, charge } = amounts(request);
    const applied = Math.min(credit, charge);
    return [
      line("deferred_revenue", credit, 0),
      line("unused_time_credit", 0, credit),
      line("unused_time_credit", applied, 0),
      line("cash", charge - applied, 0),
      line("deferred_revenue", 0, charge),
    ];
  };
  const twins = { cancelWith: { role: "proration", chart: "liability" } };
  expect((await project(liability, right, twins).run()).totals).toMatchObject({ matched: 300 });
  const questions = await project(liability, following({ effectiveDay: "unused" }), twins).run();
  expect(summary(questions)).toEqual(["question effectiveDay open"]);
});

test("a credit settled in deferred revenue reads as credit 3000, charge 5000 and net 2000", async () => {
  const fourLines = (request) => {
    const { credit, charge } = amounts(request);
    return [
      issue(credit),
      line("deferred_revenue", 0, credit),
      line("cash", charge, 0),
      line("deferred_revenue", 0, charge),
    ];
  };
  expect((await project(fourLines, fourLines).run()).verdict).toBe("pass");
  const overcharging = (request) =>
    fourLines(request).concat(request.newPlan.unitAmount ? [line("cash", 9, 0), line("deferred_revenue", 0, 9)] : []);
  const { findings } = await project(fourLines, overcharging, { cancelWith: { role: "proration" } }).run();
  expect(findings[0].example.amounts.cancel).toEqual({ credit: 3000, charge: 5000, net: 2000 });
});

test("a property of the user's own is checked on both agents", async () => {
  const properties = [
    { name: "small-credit", statement: "No credit is above 500.00.", check: ({ ledger }) => ledger.credit <= 50_000 },
  ];
  const report = await project(right, right, { properties }).run();
  expect(summary(report)).toEqual(["violation small-credit cancel open", "violation small-credit switch open"]);
  expect(report.properties.find(({ name }) => name === "small-credit").checked).toBe(600);
});

test("an agent can't alter the case that the other one sees, or that is stored", async () => {
  const vandal = (request) => {
    const entries = right(request);
    request.plan.unitAmount = 1;
    for (const held of request.history) held.plan.seats = 99;
    return entries;
  };
  const { run, store, config } = project(vandal, right);
  const report = await run();
  expect(report.verdict).toBe("pass");
  const generated = Array.from({ length: 300 }, (_, index) => caseAt(config.defaults.settings, 1, index));
  expect([...storedCases(store, report.run.id)].map((stored) => stored.case)).toEqual(generated);
});
