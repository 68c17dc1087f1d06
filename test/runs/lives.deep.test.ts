import { expect, test } from "vitest";
import { dimensionNames, isOfLives, valuesOf } from "../../src/policy/dimensions.js";
import { allFeatures, compareLives } from "../gallery/lives/run-lives.mjs";
import { following } from "../support/lives.js";
import { summary } from "../support/run.js";

/** The agent, with each invoice as `edit` leaves it. */
const edited = (agent, edit) => (life) => {
  const reply = agent(life);
  return { ...reply, invoices: reply.invoices.flatMap((invoice) => edit(invoice, life) ?? []) };
};
const stepAt = ({ at }, { steps }, operation) => steps.some((step) => step.at === at && step.operation === operation);

/** The answers without which a dimension changes nothing. */
const needs = {
  cancelDay: { effectiveDay: "unused" },
  sameChange: { itemLines: "all" },
  dearerPlan: { timing: "upgrades-now" },
  unbilledChange: { timing: "upgrades-now" },
  resumePending: { resume: "restart" },
  pendingPause: { pause: "period-end" },
};

test.each([...dimensionNames.filter(isOfLives), "dearerPlan"])(
  "two agents that differ on %s raise that one question",
  async (name) => {
    const [usual, other] = valuesOf[name];
    const agents = { old: following(needs[name]), next: following({ ...needs[name], [name]: other }) };
    const { findings } = await compareLives(agents, { features: allFeatures });
    expect(findings).toMatchObject([{ kind: "question", dimension: name, answers: { old: usual, next: other } }]);
    expect(findings[0].example.case.steps.length).toBeLessThanOrEqual(4);
  },
);

test("one agent alone is held to a ruling on lives", async () => {
  const policy = { pendingCancellation: "withdrawn" };
  expect(summary(await compareLives({ ours: following() }, { policy }))).toEqual([
    "violation pendingCancellation ours open",
  ]);
  expect(await compareLives({ ours: following(policy) }, { policy })).toMatchObject({ verdict: "pass", findings: [] });
});

test("a bug is named beside a question, and what follows from it is not reported again", async () => {
  const isWithdrawn = (life) => life.steps.find(({ operation }) => operation === "reactivate");
  const doubling = (invoice, life) =>
    isWithdrawn(life)?.at < invoice.at ? { ...invoice, charge: invoice.charge * 2 } : invoice;
  const { findings } = await compareLives({
    old: following(),
    next: edited(following({ timeUnit: "second" }), doubling),
  });
  expect(findings.map(({ dimension, trigger }) => dimension ?? trigger)).toEqual([
    "timeUnit",
    "only at or after a reactivation",
  ]);
});

test("agents that share a way for a customer to gain fail, with steps that a person could follow", async () => {
  const generous = following({ creditBasis: "list" });
  const report = await compareLives({ old: generous, next: generous });
  const gain = report.findings.find(({ property }) => property === "no-profit");
  expect(report.verdict).toBe("fail");
  expect(gain.example.case.steps).toHaveLength(2);
  expect(gain.example.timeline.invoices[gain.agent].reduce((sum, { net }) => sum + net, 0)).toBeLessThan(0);
});

test("an agent that never renews gives service that is not billed", async () => {
  const once = edited(following(), (invoice, life) =>
    life.steps.some(({ at }) => at === invoice.at) ? invoice : undefined,
  );
  const { findings } = await compareLives({ once });
  expect(findings.find(({ property }) => property === "service-billed").example.case.steps).toHaveLength(1);
});

test("a rule that both agents share is noted, and fails once an amount is ruled on", async () => {
  const fee = (invoice, life) =>
    stepAt(invoice, life, "cancel") && invoice.credit > 0 ? { ...invoice, charge: invoice.charge + 700 } : invoice;
  const agents = { old: edited(following(), fee), next: edited(following(), fee) };
  expect(await compareLives(agents)).toMatchObject({
    verdict: "pass",
    findings: [{ kind: "shared", status: "noted" }],
  });
  expect(await compareLives(agents, { policy: { timeUnit: "day" } })).toMatchObject({ verdict: "fail" });
});

test("a property of one's own is tested on lives only if it says so", async () => {
  const check = ({ invoices }) => invoices.every(({ credit }) => credit === 0) || "It gave a credit.";
  const properties = [
    { name: "no-credit", statement: "Nothing is credited.", onLives: true, check },
    { name: "of-a-step", statement: "It is never asked.", check: () => false },
  ];
  const report = await compareLives({ ours: following() }, { properties, count: 30 });
  expect(summary(report)).toEqual(["violation no-credit ours open"]);
  expect(report.properties.find(({ name }) => name === "of-a-step")).toMatchObject({ checked: 0, notTested: ["ours"] });
});

test("an agent that declines every life with a reactivation is inconclusive", async () => {
  const declining = (life) =>
    life.steps.some(({ operation }) => operation === "reactivate")
      ? { error: { kind: "unsupported", message: "No." } }
      : following()(life);
  const { verdict, reasons } = await compareLives({ old: following(), next: declining });
  expect([verdict, reasons]).toEqual([
    "inconclusive",
    [expect.stringContaining('"next" skipped most lives with a "reactivate" step')],
  ]);
});

test("a step that is accepted and then dropped is a bug, where refusing it would be a policy", async () => {
  const dropping = (life) => ({ ...following({ reactivation: "refused" })(life), refused: [] });
  const report = await compareLives({ old: following(), next: dropping });
  expect(report.findings).toMatchObject([
    { kind: "unexplained", agent: "next", trigger: expect.stringContaining("reactivation") },
  ]);
});

test("a ruling that a step is refused is broken by taking it, even where that bills nothing", async () => {
  const report = await compareLives({ ours: following() }, { policy: { sameChange: "refused" } });
  expect(summary(report)).toEqual(["violation sameChange ours open"]);
});

test("a bug that first shows after a year is caught", async () => {
  const late = (life) => {
    const reply = following()(life);
    return { ...reply, invoices: reply.invoices.slice(0, 20) };
  };
  expect((await compareLives({ late })).verdict).toBe("fail");
});

test("agents that bill nothing don't pass", async () => {
  const silent = () => ({ invoices: [] });
  expect((await compareLives({ old: silent, next: silent }, { count: 50 })).verdict).not.toBe("pass");
});
