import { expect, test } from "vitest";
import { anIncident, aTeam, billing } from "./team.js";

const TENANTS = ["acme", "globex-private", "initech-private", "umbrella-private"];
const rows = Array.from({ length: 60 }, (_, n) =>
  anIncident({
    id: `sub_${n}`,
    customer: { id: `account_${n}`, currency: "USD" },
    plan: { id: "basic", unitAmount: 4050 + 137 * n },
    effectiveAt: undefined,
    metadata: {
      tenant: TENANTS[n % 4],
      email: `private${n}@example.com`,
      ...(n % 5 === 0 && { legacy: { since: n } }),
    },
  }),
);
const files = { "real.json": JSON.stringify(rows) };
const onFile = ["--cases-file", "real.json"];
const SECRET = /acme|private/;
const needy = (change = "", options = {}) => billing(`const { tenant, email } = r.metadata; ${change}`, options);
const shortFor = (test) => needy(`if (${test}) credit = Math.floor(credit * 0.7)`);
const conditionsOf = ({ findings }) => findings.flatMap(({ conditions }) => conditions);

test("a bug of one tenant is named by the key and a digest, and is news when it moves to another", async () => {
  const team = aTeam({ cancel: shortFor('tenant === "acme"'), files });
  const run = await team.run(...onFile, "--report", "baseline.json");
  expect(conditionsOf(run)).toEqual([{ name: "metadataIs", value: expect.stringMatching(/^metadata\.tenant=\w{8}$/) }]);
  expect(team.read("baseline.json")).not.toMatch(SECRET);
  const again = await team.command("run", ...onFile, "--seed", 2);
  expect(again.stdout).toContain("On the example, metadata.tenant is 'acme'.");

  const excused = () => team.run(...onFile, "--baseline", "baseline.json", "--db", ":memory:");
  expect((await excused()).code).toBe(0);
  team.write("cancel.mjs", shortFor('tenant === "globex-private"'));
  expect((await excused()).code).toBe(1);
});

test("a crash of one tenant is news when it moves to another", async () => {
  const crashFor = (name) => needy(`if (tenant === "${name}") throw new Error("No plan_" + tenant)`);
  const team = aTeam({ cancel: crashFor("acme"), files });
  await team.run(...onFile, "--report", "baseline.json");
  expect(team.read("baseline.json")).not.toMatch(SECRET);
  team.write("cancel.mjs", crashFor("globex-private"));
  expect((await team.run(...onFile, "--baseline", "baseline.json", "--db", ":memory:")).code).toBe(1);
});

test("a key that is only present can be a trigger", async () => {
  const run = await aTeam({ cancel: shortFor("r.metadata.legacy"), files }).run(...onFile);
  expect(conditionsOf(run)).toEqual([{ name: "metadataHas", value: "metadata.legacy" }]);
});

test.each([
  ["one subscription alone has it", 'email === "private1@example.com"'],
  ["it only goes with the customers that have the bug", "r.customer.id.slice(8) % 4 === 1"],
])("metadata is no trigger where %s", async (_, when) => {
  const run = await aTeam({ cancel: shortFor(when), files }).run(...onFile);
  expect(run.code).toBe(1);
  expect(JSON.stringify(conditionsOf(run))).not.toContain("metadata");
});

test.each([
  ["free", {}],
  ["paid", { paid: true }],
])("replaying to a %s agent doesn't take one tenant's bug for its policy", async (_, cost) => {
  const dayMore =
    'if (tenant === "acme") credit = Math.round(r.plan.unitAmount * r.plan.seats * (r.cycleDays - r.day + 1) / r.cycleDays)';
  const agents = {
    cancel: { role: "cancellation", module: "./cancel.mjs", ...cost },
    switch: { role: "proration", module: "./switch.mjs" },
  };
  const team = aTeam({ cancel: needy(dayMore), agents, files });
  const { id } = (await team.run(...onFile)).findings.find(({ kind }) => kind === "unexplained");
  expect(await team.json("replay", id)).toMatchObject({ code: 1, json: { causes: [{ id }] } });
  team.write("cancel.mjs", needy());
  expect((await team.json("replay", id)).code).toBe(0);
});

test.each([
  ["a field's name", { posting: "entries[0][tenant] = 1" }],
  ["a field's value", { posting: "entries[0].contact = { email }" }],
  ["an account's name", { posting: 'entries[3].account = "balance_" + tenant' }],
  [
    "a refusal",
    { posting: 'if (r.day > 20) return { error: { kind: "unsupported", message: email } }; entries[0].a = 1' },
  ],
])("metadata quoted in %s stays in the run", async (_, options) => {
  const team = aTeam({ cancel: needy("", options), files });
  const run = await team.run(...onFile, "--report", "out.json", "--markdown", "out.md", "--junit", "out.xml");
  expect(JSON.stringify(run.findings)).toMatch(SECRET);
  const [{ id }] = run.findings;
  expect((await team.rule("accept", id, "--until", "30d")).code).toBe(0);
  const printed = [await team.json("findings", id), await team.command("policy", "export")].map((one) => one.stdout);
  for (const text of [...printed, ...["out.json", "out.md", "out.xml"].map(team.read)]) {
    expect(text).toContain(id);
    expect(text).not.toMatch(SECRET);
  }
});

test("probes borrow metadata if most cases have it, and a reason says when they went unanswered", async () => {
  const agent = billing('if (!r.metadata && r.customer.id === "cus_1") throw new Error("No tenant")');
  const team = aTeam({ cancel: agent, change: agent, policy: { rounding: "half-up", divisor: "actual" } });
  const runWith = (lenders) => {
    team.write(
      "real.json",
      rows.slice(0, 3).map((row, n) => (n < lenders ? row : { ...row, metadata: undefined })),
    );
    return team.run(...onFile);
  };
  expect(await runWith(2)).toMatchObject({ verdict: "pass" });
  const { verdict, reasons } = await runWith(1);
  expect([verdict, reasons[0]]).toEqual(["inconclusive", expect.stringMatching(/probes.*went unanswered.*metadata/)]);
});

test("check and explain ask the cases of a file, with their metadata", async () => {
  const team = aTeam({ cancel: needy(), files: { ...files, "bare.json": JSON.stringify(anIncident()) } });
  expect(await team.command("check", "cancel")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("--cases-file"),
  });
  expect(await team.command("check", "cancel", ...onFile)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Answers the file's cases"),
  });
  expect((await team.json("explain", "cancel", ...onFile)).json).toMatchObject({ answered: rows.length, missed: 0 });
  expect((await team.command("check", "cancel", "--cases-file", "bare.json")).code).toBe(1);
});

test("a generated run says which open finding it could not replay", async () => {
  const team = aTeam({ cancel: billing('if (r.metadata?.tenant === "acme") credit = 0'), files });
  const { findings, notes } = await team.run(...onFile);
  expect(notes).toEqual([]);
  expect(await team.run()).toMatchObject({ verdict: "pass", notes: [expect.stringContaining(findings[0].id)] });
});
