import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, install, ledgerdiff, repository, start } from "../support/cli.js";
import { aTriageProject } from "../support/triage.js";

async function project(settings = {}, { runs = true } = {}) {
  const starter = (name) => readFileSync(join(repository, "agents/starter", name), "utf8");
  const agents = {
    cancel: { role: "cancellation", module: "./cancel.mjs" },
    switch: { role: "proration", module: "./switch.mjs" },
  };
  const files = { "cancel.mjs": starter("cancel.mjs"), "switch.mjs": starter("switch.mjs") };
  const folder = install(folderWith({ ...files, "ledgerdiff.config.json": { agents, cases: 60, seed: 1 } }));
  const edit = (name, change) => writeFileSync(join(folder, name), change(readFileSync(join(folder, name), "utf8")));
  const configure = (more) =>
    edit("ledgerdiff.config.json", (text) => JSON.stringify({ ...JSON.parse(text), ...more }));
  const command = (...args) => ledgerdiff(folder, ...args, "--json");
  const [question] = runs ? (await command("run")).json.findings : [];
  configure(settings);
  const rule = (...args) => command(...args, "--reason", "Our terms say so.", "--author", "finance-lead");
  return { folder, edit, configure, command, rule, question };
}

const culprits = ({ json }) => json.findings.filter(({ status }) => status === "open").map(({ agent }) => agent);

test("an answer is previewed, made, superseded and withdrawn, and the policy file keeps up", async () => {
  const { folder, command, rule, question } = await project({ policyFile: "./policy.json" });
  expect((await command("rule", question.id, "--value", "used")).stderr).toContain("--reason");
  const preview = await command("rule", question.id, "--agent", "switch", "--preview");
  expect(preview.json).toMatchObject({ settles: [{ id: question.id }], newlyFails: [{ agent: "cancel" }] });
  expect(existsSync(join(folder, "policy.json"))).toBe(false);

  const first = (await rule("decide", question.id, "--agent", "switch")).json;
  expect(await rule("rule", "effectiveDay", "--value", "unused")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(first.id),
  });

  // A colleague has the file and no database.
  rmSync(join(folder, ".ledgerdiff"), { recursive: true });
  expect(culprits(await command("run"))).toEqual(["cancel"]);
  const second = (await rule("supersede", first.id, "--cancellation", "unused", "--proration", "used")).json;
  expect(second).toMatchObject({ supersedes: [first.id], example: first.example });
  expect((await command("run")).code).toBe(0);

  await rule("withdraw", second.id);
  expect((await command("rulings")).json).toEqual([]);
  const { rulings } = JSON.parse(readFileSync(join(folder, "policy.json"), "utf8"));
  expect(rulings.map(({ kind }) => kind)).toEqual(["decision", "decision", "withdrawal"]);
});

test("an acceptance counts once a second person approves it, and only under its ceiling", async () => {
  const { command, rule, question } = await project();
  const { id } = (await rule("accept", question.id, "--until", "30d", "--propose")).json;
  expect((await command("approve", id, "--author", "finance-lead")).code).toBe(2);
  expect((await command("findings", "--status", "open")).json).toHaveLength(1);
  expect(await command("findings", "--comparison", "defualt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "default"?'),
  });
  await command("approve", id, "--author", "controller");
  expect((await command("run")).code).toBe(0);

  expect(await rule("accept", question.id, "--until", "30d", "--rate", "0.5%", "--supersedes", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("would not cover it"),
  });
});

test("exports merge by union, rulings that conflict exit 2, and a new chart flags a ruling", async () => {
  const { folder, configure, command, rule } = await project({}, { runs: false });
  await rule("rule", "rounding", "--value", "half-up");
  await rule("rule", "rounding", "--value", "down", "--db", "other.db");
  await ledgerdiff(folder, "policy", "export", "policy.json", "--db", "other.db");
  expect(await ledgerdiff(folder, "policy", "import", "policy.json")).toMatchObject({ code: 2 });
  expect(await command("run", "--policy", "policy.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("rounding"),
  });
  await ledgerdiff(folder, "policy", "export", "policy.json");
  expect(JSON.parse(readFileSync(join(folder, "policy.json"), "utf8")).rulings).toHaveLength(2);

  configure({ agents: { cancel: { role: "cancellation", module: "./cancel.mjs", chart: { version: "2" } } } });
  expect((await command("rulings")).json).toMatchObject([{ state: "needs review" }]);
});

test("an exported test fails while its finding stands, and passes once it is fixed, beside another finding", async () => {
  const { folder, edit, question } = await project();
  await ledgerdiff(folder, "export", "test", question.id, "--out", "tests #1/day.test.mjs", "--framework", "node");
  rmSync(join(folder, ".ledgerdiff"), { recursive: true });
  const runTest = () => start(folder, process.execPath, ["tests #1/day.test.mjs"]).done;
  expect(await runTest()).toMatchObject({ code: 1, stdout: expect.stringMatching(/\$33\.00 +\$30\.00/) });
  edit("cancel.mjs", (text) => text.replace("day + 1", "day").replace("customer_balance", "cash"));
  expect(await runTest()).toMatchObject({ code: 0 });
});

test("an exported test holds the ruling that its run was given by --policy", async () => {
  const { folder, command } = await project({}, { runs: false });
  const signed = { id: "r1", author: "finance-lead", reason: "Our terms say so.", at: "2026-04-20" };
  const ruling = { ...signed, kind: "decision", dimension: "rounding", values: { proration: "down" } };
  writeFileSync(join(folder, "given.json"), JSON.stringify({ rulings: [ruling] }));
  const { findings } = (await command("run", "--policy", "given.json")).json;
  const { id } = findings.find(({ kind }) => kind === "violation");
  await ledgerdiff(folder, "export", "test", id, "--out", "rounding.test.mjs", "--framework", "node");
  expect(await start(folder, process.execPath, ["rounding.test.mjs"]).done).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("still stands"),
  });
});

test("with runs of another branch alone, the list of findings says what to set", async () => {
  const { folder } = await aTriageProject();
  expect((await ledgerdiff(folder, "run", "--branch", "master", "--cases", "30")).code).toBe(1);
  expect((await ledgerdiff(folder, "findings")).stdout).toMatch(/"mainBranch":\s+"master"/);
});

test("moving the rulings of a file that the configuration doesn't name is no way round a second approval", async () => {
  const { folder, command, rule } = await project({ service: { secondApproval: true } }, { runs: false });
  const { ruling } = (await rule("rule", "effectiveDay", "--value", "used", "--preview")).json;
  writeFileSync(join(folder, "mine.json"), JSON.stringify({ rulings: [{ ...ruling, comparison: "old" }] }));
  await command("policy", "move", "old", "default", "--policy", "mine.json");
  expect((await command("rulings")).json).toMatchObject([{ comparison: "default", state: "proposed" }]);
});

test("a preview reads the file of --policy beside the configured one, as a run does", async () => {
  const { folder, command, rule } = await project({ policyFile: "./policy.json" });
  const preview = async (...args) => (await rule("rule", ...args, "--preview", "--policy", "mine.json")).json;
  const file = async (name, ...args) => {
    const { ruling } = await preview(...args);
    writeFileSync(join(folder, name), JSON.stringify({ rulings: [ruling] }));
    return ruling;
  };
  const [configured, mine] = [
    await file("policy.json", "effectiveDay", "--value", "used"),
    await file("mine.json", "rounding", "--value", "down"),
  ];
  expect((await preview("rounding", "--value", "up")).replaces).toMatchObject([{ id: mine.id }]);
  const replacing = await preview("effectiveDay", "--value", "unused", "--supersedes", configured.id);
  expect(replacing.replaces).toMatchObject([{ id: configured.id }]);
  expect((await command("rulings")).json).toMatchObject([{ id: configured.id }]);
});
