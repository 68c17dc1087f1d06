import { expect, test } from "vitest";
import { anIncident, aTeam, billing, creditOf, pair } from "./team.js";

const rows = Array.from(
  { length: 60 },
  (_, n) => `sub-private-${n},account-private-${n},${n % 4 ? "USD" : "EUR"},2026-04-01,2026-05-01,team,${40 + n}.50`,
);
const files = {
  "real.csv": ["Subscription ID,Account code,Currency,Period start,Period end,Plan,Price", ...rows].join("\n"),
};
const spying = (change) =>
  `import { appendFileSync } from "node:fs";\n${billing(`appendFileSync(new URL("asked.txt", import.meta.url), JSON.stringify(r)); ${change}`)}`;

test("customers' ids stay in the run that brought them", async () => {
  const bugs = `if (r.customer.currency === "EUR") credit = 0; if (r.day === 9) throw new Error("No card for " + r.customer.id + " on " + r.id)`;
  const team = aTeam({ cancel: billing(bugs, { day: "unused" }), files: { ...files, "spy.mjs": spying("") } });
  const run = await team.run("--cases-file", "real.csv", "--report", "baseline.json");
  expect(run.lines).toEqual(["question effectiveDay open", "unexplained cancel open", "violation crash cancel open"]);
  expect(JSON.stringify(run.findings)).toContain("account-private-");

  const idOf = (kind) => run.findings.find((finding) => finding.kind === kind).id;
  await team.rule("rule", idOf("question"), "--value", "unused");
  await team.rule("accept", idOf("violation"), "--until", "30d");
  await team.rule("pin", idOf("unexplained"), "--agent", "switch");
  await team.command("policy", "export", "policy.json");
  await team.command("export", "test", idOf("violation"), "--out", "crash.test.mjs");
  const service = await team.serve();
  const sent = JSON.stringify((await service.api("/api/baseline")).body);
  expect(sent).toContain(idOf("unexplained"));

  team.configure({ agents: { ...pair, cancel: { ...pair.cancel, module: "./spy.mjs" } } });
  expect((await team.run("--cases", 20)).extraCalls.regression).toBeGreaterThan(0);
  const outlived = ["baseline.json", "policy.json", "crash.test.mjs", "asked.txt"].map(team.read);
  for (const text of [...outlived, sent]) expect(text).not.toContain("private");
});

test("a paid agent in another comparison gets none of their figures", async () => {
  const team = aTeam({
    cancel: billing("if (r.plan.id !== 'team') throw new Error('No such plan')", { day: "unused" }),
    files: { ...files, "model.mjs": spying("") },
    agents: { ...pair, model: { role: "cancellation", module: "./model.mjs", paid: true } },
    comparisons: { default: { agents: ["cancel", "switch"] }, nightly: { agents: ["model", "switch"], cases: 3 } },
  });
  const { findings } = await team.run("--cases-file", "real.csv");
  expect((await team.rule("rule", findings[0].id, "--value", "used")).json.example.case.plan.id).toBe("team");
  await team.run("nightly");
  expect(team.read("asked.txt")).not.toMatch(/anonymous|private/);
});

test("a bug that only one customer's id brings out is not taken for fixed without it", async () => {
  const team = aTeam({ cancel: spying('if (r.customer.id === "account-private-7") credit = 0'), files });
  const [{ id }] = (await team.run("--cases-file", "real.csv")).findings;
  team.write("asked.txt", "");
  expect((await team.run()).lines).toEqual([]);
  expect(team.read("asked.txt")).not.toContain("private");
  expect(await team.inbox()).toEqual(["unexplained cancel open"]);
  expect(await team.command("export", "test", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("own ids"),
  });

  team.write("cancel.mjs", billing());
  expect((await team.run("--cases-file", "real.csv")).lines).toEqual(["unexplained cancel fixed"]);
});

test("an id that an agent quotes in capitals is taken out too", async () => {
  const team = aTeam({
    cancel: billing('if (r.day === 9) throw new Error("No " + r.customer.id.toUpperCase())'),
    files,
  });
  const run = await team.run("--cases-file", "real.csv", "--report", "baseline.json");
  expect(JSON.stringify(run.findings)).toContain("ACCOUNT-PRIVATE-");
  expect(team.read("baseline.json") + (await team.json("findings")).stdout).not.toMatch(/private/i);
});

test("rulings that 0.1.0 stored with ids lose them on the way out, but for a pin that the user wrote", async () => {
  const team = aTeam({ cancel: spying(""), cases: 20 });
  const ruling = (id, customer, body) => ({
    id,
    author: "ann",
    reason: "Our terms say so.",
    at: "2026-05-01T00:00:00.000Z",
    supersedes: [],
    example: { case: anIncident({ id: `ticket-${customer}`, customer: { id: customer, currency: "USD" } }) },
    ...body,
  });
  const pin = { kind: "pin", expected: { cancellation: creditOf(3000) } };
  const decision = { kind: "decision", dimension: "effectiveDay", values: { cancellation: "used" } };
  const rulings = [
    ruling("r_1", "private-1", { ...decision, findingId: "f_1" }),
    ruling("r_2", "private-2", { ...pin, findingId: "f_2" }),
    ruling("r_3", "written-3", pin),
  ];
  team.write("old.json", { version: 1, rulings });
  expect(await team.command("policy", "import", "old.json")).toMatchObject({ code: 0 });
  expect((await team.run()).code).toBe(0);

  const service = await team.serve();
  const sent = async (path) => JSON.stringify((await service.api(path)).body);
  const outlets = [
    (await team.command("policy", "export")).stdout,
    (await team.json("rulings")).stdout,
    await sent("/api/rulings"),
    await sent("/api/baseline"),
  ];
  for (const text of outlets) expect(text).toMatch(/r_1.*r_2.*r_3/s);
  for (const text of [...outlets, team.read("asked.txt")]) {
    expect(text).not.toContain("private");
    expect(text).toContain("written-3");
  }
});
