import { expect, test } from "vitest";
import { anIncident, aTeam, billing, creditOf, pair } from "./team.js";

const cases = Array.from({ length: 60 }, (_, n) =>
  anIncident({
    // The ids of a generated case, so that only the metadata marks these as real.
    id: `c_${n}`,
    customer: { id: "cus_1", currency: n % 4 ? "USD" : "EUR" },
    plan: { id: "own-plan", unitAmount: 4050 + 137 * n },
    effectiveAt: `2026-04-${10 + (n % 20)}`,
    metadata: { tenant: { name: "private tenant", region: "privateland" } },
  }),
);
const files = { "real.json": JSON.stringify(cases) };
/** An agent that throws on a case with no metadata. */
const needy = (change = "", options = {}) => billing(`const { tenant } = r.metadata; ${change}`, options);
const spy = `import { appendFileSync } from "node:fs";
${billing('appendFileSync(new URL("asked.txt", import.meta.url), JSON.stringify(r))')}`;
const NO_EURO_CREDIT = 'if (r.customer.currency === "EUR") credit = 0';
const onFile = ["--cases-file", "real.json"];

test("agents that need metadata get it in every probe, and the run's own report keeps it", async () => {
  const team = aTeam({ cancel: needy(NO_EURO_CREDIT, { day: "unused" }), change: needy(), files });
  const run = await team.run(...onFile);
  expect(run.lines).toEqual(["question effectiveDay open", "unexplained cancel open"]);
  expect(run.extraCalls.probes).toBeGreaterThan(0);
  for (const { id, shrunk, example } of run.findings) {
    expect([shrunk, example.case.metadata]).toEqual([true, cases[0].metadata]);
    expect((await team.json("replay", id)).json.causes.map((cause) => cause.id)).toContain(id);
  }
});

test("neither metadata nor a copy of its case is exported, and the baseline still excuses its findings", async () => {
  const crash = 'if (r.day === 19) throw new Error("No card for " + tenant.name + " in " + tenant.region)';
  const team = aTeam({ cancel: needy(`${NO_EURO_CREDIT}; ${crash}`, { day: "unused" }), files });
  const run = await team.run(...onFile, "--report", "baseline.json");
  expect(run.lines).toEqual(["question effectiveDay open", "unexplained cancel open", "violation crash cancel open"]);
  expect((await team.run(...onFile, "--baseline", "baseline.json")).code).toBe(0);

  const idOf = (kind) => run.findings.find((finding) => finding.kind === kind).id;
  expect((await team.rule("rule", idOf("question"), "--value", "used")).code).toBe(0);
  expect((await team.rule("accept", idOf("violation"), "--until", "30d")).code).toBe(0);
  const refusal = { code: 2, stderr: expect.stringContaining("has a case with metadata") };
  expect(await team.rule("pin", idOf("unexplained"), "--agent", "switch")).toMatchObject(refusal);
  expect(await team.command("export", "test", idOf("violation"))).toMatchObject(refusal);
  await team.command("policy", "export", "policy.json");
  await team.run(...onFile, "--report", "later.json");
  const service = await team.serve();
  const sent = JSON.stringify((await service.api("/api/baseline")).body);
  for (const text of [...["baseline.json", "later.json", "policy.json"].map(team.read), sent]) {
    expect(text).toContain(idOf("question"));
    expect(text).not.toMatch(/private|unitAmount/);
  }
  expect((await team.json("findings")).stdout).not.toContain("private");
  expect((await service.visit(`/findings/${idOf("violation")}`)).status).toBe(200);
});

test("a run on another machine has its findings excused by a service that sends no example", async () => {
  const team = aTeam({ cancel: needy(NO_EURO_CREDIT, { day: "unused" }), files });
  const { url } = await team.serve();
  const publish = (...args) => team.run(...onFile, ...args, "--publish", url, "--db", ":memory:");
  const onMain = await publish("--branch", "main");
  expect(await publish("--pull-request", 1)).toMatchObject({ code: 0, lines: onMain.lines });
  const question = onMain.findings.find(({ kind }) => kind === "question");
  await team.rule("rule", question.id, "--value", "used");
  expect((await publish("--branch", "main")).lines).toContain("violation effectiveDay cancel open");
});

test("a kept case is replayed only to the agents that first got it", async () => {
  const team = aTeam({ cancel: needy(NO_EURO_CREDIT), files: { ...files, "model.mjs": spy, "asked.txt": "" } });
  const first = await team.run(...onFile);
  const [{ id }] = first.findings;
  team.write(
    "other.json",
    [{ ...cases[0], metadata: { tenant: {} } }].map((one) => ({ ...one, effectiveAt: "2026-04-30" })),
  );

  team.configure({ agents: { ...pair, switch: { role: "proration", module: "./model.mjs", paid: true } } });
  await team.run("--cases-file", "other.json");
  for (const target of [[id], [first.run.id, 1]]) {
    expect(await team.command("replay", ...target)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("first got it"),
    });
  }
  expect(team.read("asked.txt")).toContain('"tenant":{}');
  expect(team.read("asked.txt")).not.toContain("private");
  expect(await team.inbox()).toEqual(["unexplained cancel open"]);

  team.configure({});
  team.write("cancel.mjs", needy());
  expect((await team.run(...onFile, "--report", "fixed.json")).lines).toEqual(["unexplained cancel fixed"]);
  expect(team.read("fixed.json")).not.toMatch(/private|unitAmount/);
});

test("a pin that the user wrote keeps its metadata, in the policy file too", async () => {
  const team = aTeam({ cancel: billing('if (r.metadata?.tenant === "acme") credit = 0'), cases: 20 });
  const pinned = anIncident({ metadata: { tenant: "acme" } });
  team.write("pin.json", { case: pinned, expected: { cancellation: creditOf(3000) } });
  await team.rule("pin", "--file", "pin.json");
  expect((await team.run()).lines).toEqual(["violation pinned-case cancel open"]);
  const { rulings } = JSON.parse((await team.command("policy", "export")).stdout);
  expect(rulings[0].example.case.metadata).toEqual(pinned.metadata);
});
