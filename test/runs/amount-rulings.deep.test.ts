import { expect, test } from "vitest";
import { workedExample } from "../../src/cases/worked-example.js";
import { openProject } from "../../src/index.js";
import { following, linesOf, netOf } from "../support/run.js";

const forms = { ledger: following, lines: linesOf, net: netOf };
const by = { author: "finance-lead", reason: "Our terms" };

/** Credits 3000 and charges 5000. */
const upgrade = { ...workedExample, id: "ticket" };

async function opened(agents, more = {}) {
  const entries = Object.keys(agents).map((name) => [
    name,
    { role: name === "cancel" ? "cancellation" : "proration", function: (request) => agents[name](request) },
  ]);
  const comparisons = { default: { agents: Object.keys(agents) } };
  const project = await openProject({ config: { agents: Object.fromEntries(entries), comparisons, seed: 1, ...more } });
  const run = () => project.run({ cases: 100 });
  const broken = async () =>
    (await run()).findings
      .filter((one) => one.property === "pinned-case" && one.status !== "fixed")
      .map((one) => one.agent)
      .sort();
  return { project, run, broken };
}

test.each([
  [{ proration: { credit: 3000, charge: 5000 } }, []],
  [{ proration: { net: 2000 } }, []],
  [{ cancellation: { net: -3000 } }, []],
  [{ proration: { net: 2001 } }, ["ledger", "lines", "net"]],
  [{ proration: { credit: 3001, charge: 5001 } }, ["cancel", "ledger", "lines"]],
  [{ cancellation: { credit: 3001 } }, ["cancel", "ledger", "lines", "net"]],
  [{ proration: following()({ ...upgrade, operation: "change" }) }, []],
  [
    { proration: following({ effectiveDay: "unused" })({ ...upgrade, operation: "change" }) },
    ["cancel", "ledger", "lines", "net"],
  ],
])("a pin holds each agent to the part that it gives: %#", async (expected, breakers) => {
  const { project, broken } = await opened({ cancel: netOf(), ledger: following(), lines: linesOf(), net: netOf() });
  project.rule({ kind: "pin", case: upgrade, expected, ...by });
  expect(await broken()).toEqual(breakers);
});

test.each(["lines", "net"])("siding with %s pins its amounts, and no accounts", async (form) => {
  const agents = { right: forms[form](), wrong: following({ effectiveDay: "unused" }) };
  const { project, run, broken } = await opened(agents);
  const [{ id }] = (await run()).findings;
  const { expected } = project.rule({ kind: "pin", findingId: id, agent: "right", ...by });
  expect(expected).toEqual({ proration: form === "net" ? { net: -3000 } : { credit: 3000, charge: 0 } });
  expect(project.exportPolicy()).not.toContain("account");
  expect(await broken()).toEqual(["wrong"]);
  agents.wrong = following({ settlement: "refund" });
  expect(await broken()).toEqual([]);
});

test("amounts that aren't whole, or that contradict another pin, can't be pinned", async () => {
  const { project } = await opened({ a: netOf(), b: netOf() });
  const pin = (proration) => project.rule({ kind: "pin", case: upgrade, expected: { proration }, ...by });
  for (const wrong of [{}, { net: 0.5 }, { credit: -1 }, { amount: 5 }]) expect(() => pin(wrong)).toThrow("Can't pin");
  pin({ credit: 3000, charge: 5000 });
  expect(() => pin({ net: 1 })).toThrow(/supersede|contradict/i);
});

test("a preview says which net a ruling would fail", async () => {
  const { project, run } = await opened({ cancel: netOf({ effectiveDay: "unused" }), switch: netOf() });
  await run();
  const { settles, newlyFails } = await project.preview({
    kind: "decision",
    dimension: "effectiveDay",
    value: "used",
    ...by,
  });
  expect([settles.map((one) => one.dimension), newlyFails.map((one) => one.agent)]).toEqual([
    ["effectiveDay"],
    ["cancel"],
  ]);
});

test("nets are held to a house rule once it is ruled intended", async () => {
  const withFee = (fee) => (request) => ({ net: netOf()(request).net + (request.plan.seats > 1 ? fee : 0) });
  const agents = { a: withFee(100), b: withFee(100) };
  const { project, run } = await opened(agents, { policy: { effectiveDay: "used" } });
  const { findings } = await run();
  expect(findings.map(({ kind, status }) => [kind, status])).toEqual([["shared", "open"]]);
  project.rule({ kind: "decision", findingId: findings[0].id, value: "intended", ...by });
  expect((await run()).verdict).toBe("pass");
  agents.a = agents.b = withFee(50);
  expect((await run()).verdict).toBe("fail");
});

test("a property of your own is tested on amounts only if it asks to be", async () => {
  const check = ({ stated }) => stated.credit < 100;
  const properties = [
    { name: "of-ledgers", statement: "No cash moves.", check: ({ entries }) => entries.length === 0 },
    { name: "of-amounts", statement: "Credits are small.", onAmounts: true, check },
  ];
  const report = await (await opened({ a: linesOf() }, { properties })).run();
  expect(report.properties.find(({ name }) => name === "of-ledgers")).toMatchObject({ checked: 0, notTested: ["a"] });
  expect(report.findings.map(({ property }) => property)).toEqual(["of-amounts"]);
});
