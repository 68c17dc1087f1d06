import { expect, test } from "vitest";
import { presets } from "../../src/policy/presets.js";
import { except, following, project, summary } from "../support/run.js";

const total = ({ unitAmount, seats }) => unitAmount * seats;
const rest = (plan, { cycleDays, day }) =>
  Math.floor((2 * total(plan) * (cycleDays - day) + cycleDays) / (2 * cycleDays));

/** Written without the model. It charges a whole period where `restarts`, and otherwise the rest of this one. */
const billing = (restarts) => (request) => {
  const { plan, newPlan } = request;
  const credit = rest(plan, request);
  const charge = !newPlan ? 0 : restarts(total(plan), total(newPlan)) ? total(newPlan) : rest(newPlan, request);
  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: charge },
    { account: "cash", debit: Math.max(0, charge - credit), credit: 0 },
    { account: "customer_balance", debit: 0, credit: Math.max(0, credit - charge) },
  ];
};
const keeps = billing(() => false);
const restarts = billing(() => true);
const plain = { cases: { features: ["seats"] } };
const rules = [
  ["always", () => true],
  ["upgrades", (from, to) => to > from],
  ["from-free", (from) => from === 0],
];

test.each(rules.flatMap((rule) => ["proration", "cancellation"].map((role) => [rule[0], role, rule[1]])))(
  "an agent that starts a new period (%s) raises that question alone beside a %s agent",
  async (value, role, rule) => {
    const report = await project(keeps, billing(rule), { ...plain, cancelWith: { role } }).run();
    expect(summary(report)).toEqual(["question newPeriod open"]);
    const [{ answers, example }] = report.findings;
    expect(answers).toEqual({ cancel: "never", switch: value });
    expect(example.amounts.switch.charge).toBe(total(example.case.newPlan));
    expect(report.verdict).toBe("fail");
  },
);

test.each([
  ["a credit and a charge", (credit, charge) => ({ credit, charge })],
  ["a net", (credit, charge) => ({ net: charge - credit })],
])("it is raised from replies of %s", async (_, reply) => {
  const agent = (request) => reply(rest(request.plan, request), total(request.newPlan));
  expect(summary(await project(keeps, agent, plain).run())).toEqual(["question newPeriod open"]);
});

test("a ruling for a new period settles it, and one against makes it a violation", async () => {
  const under = (newPeriod, agent = restarts) => project(keeps, agent, { ...plain, policy: { newPeriod } }).run();
  expect(summary(await under("always"))).toEqual([]);
  expect(summary(await under("never"))).toEqual(["violation newPeriod switch open"]);
  expect(summary(await under("always", keeps))).toEqual(["violation newPeriod switch open"]);
});

test("under a vendor's policy, two agents that both do it don't pass", async () => {
  const agent = following({ ...presets.stripe.policy.proration, newPeriod: "always" });
  const report = await project(agent, agent, { policy: "stripe", cancelWith: { role: "proration" } }).run();
  expect(summary(report)).toEqual(["violation newPeriod cancel open", "violation newPeriod switch open"]);
});

test("it doesn't take the blame for a question about the credit, or hide one", async () => {
  const { findings } = await project(following({ effectiveDay: "unused" }), following({ newPeriod: "always" })).run();
  expect(findings.map(({ dimension }) => dimension).sort()).toEqual(["effectiveDay", "newPeriod"]);
  expect(findings.find(({ dimension }) => dimension === "newPeriod").detail).toContain("cancel has no charge");
});

test("a whole period that is charged only for several seats is a bug, and no answer", async () => {
  const agent = except(({ newPlan }) => newPlan.seats > 1, restarts);
  const report = await project(keeps, agent, plain).run();
  expect(report.findings.map(({ kind }) => kind)).toEqual(["unexplained"]);
});

test("at another interval, only the question about intervals is asked", async () => {
  const settings = { cases: { features: ["intervalChanges"] }, cancelWith: { role: "proration" } };
  const report = await project(following(), following({ intervalChange: "keep-day" }), settings).run();
  expect(summary(report)).toEqual(["question intervalChange open"]);
});
