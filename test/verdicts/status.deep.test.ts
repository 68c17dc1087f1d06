import { describe, expect, test } from "vitest";
import { anIncident, aTeam, billing, creditOf, pair } from "./team.js";

const unused = billing("", { day: "unused" });
const noYen = billing("if (yen) credit = 0");
const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);

describe("a violation", () => {
  test("goes when its ruling is withdrawn", async () => {
    const team = aTeam({ cancel: unused, change: unused });
    const { id } = (await team.rule("rule", "effectiveDay", "--value", "used")).json;
    expect((await team.run()).code).toBe(1);
    await team.rule("withdraw", id);
    expect(await team.inbox()).toEqual([]);
    expect(await team.run()).toMatchObject({ code: 0, lines: [] });
    expect(await team.inbox("--status", "retired")).toHaveLength(2);
  });

  test("goes when its pin is withdrawn", async () => {
    const team = aTeam({ files: { "incident.json": { case: anIncident(), expected: { cancellation: creditOf(1) } } } });
    const { id } = (await team.rule("pin", "--file", "incident.json")).json;
    expect((await team.run()).code).toBe(1);
    await team.rule("withdraw", id);
    expect([await team.inbox(), (await team.run()).code]).toEqual([[], 0]);
  });

  test("is neither fixed nor regressed by a change of ruling", async () => {
    const team = aTeam({ cancel: unused });
    let { id } = (await team.rule("rule", "effectiveDay", "--value", "used")).json;
    await team.run();
    for (const [value, agent] of [
      ["unused", "switch"],
      ["used", "cancel"],
    ]) {
      id = (await team.rule("supersede", id, "--value", value)).json.id;
      expect((await team.run()).lines).toEqual([`violation effectiveDay ${agent} open`]);
      expect(await team.inbox()).toEqual([`violation effectiveDay ${agent} open`]);
    }
  });
});

describe("a pin", () => {
  test("for the other agent has to replace the first, on the command line and on the page", async () => {
    const team = aTeam({ cancel: noYen });
    const [{ id }] = (await team.run()).findings;
    const first = (await team.rule("pin", id, "--agent", "cancel")).json;
    expect(await team.rule("pin", id, "--agent", "switch")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`--supersedes ${first.id}`),
    });
    const { visit, submit } = await team.serve();
    await submit(await visit(`/findings/${id}`), { choice: "pin:switch" });
    expect((await team.json("rulings")).json).toMatchObject([{ supersedes: [first.id] }]);
    team.write("cancel.mjs", billing());
    expect((await team.run()).code).toBe(0);
  });

  test("that contradicts another, as two policy files can, stops a run and says what to do", async () => {
    const incident = (amount) => ({ case: anIncident(), expected: { cancellation: creditOf(amount) } });
    const team = aTeam({ files: { "one.json": incident(3000), "other.json": incident(3300) } });
    await team.rule("pin", "--file", "one.json");
    await team.rule("pin", "--file", "other.json", "--db", "other.db", "--policy", "other-policy.json");
    expect(await team.run("--policy", "other-policy.json")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("ledgerdiff withdraw"),
    });
  });

  test("for one role doesn't fault the other for following its own rulings", async () => {
    const policy = {
      effectiveDay: { cancellation: "unused", proration: "used" },
      rounding: { cancellation: "down", proration: "half-up" },
    };
    const own = { day: "unused", rounding: "down" };
    const team = aTeam({ cancel: billing("if (yen) credit = 0", own), policy });
    const [{ id }] = (await team.run()).findings;
    await team.rule("pin", id, "--agent", "switch");
    expect((await team.run()).lines).toContain("violation pinned-case cancel open");
    team.write("cancel.mjs", billing("", own));
    expect((await team.run()).code).toBe(0);
  });

  test("holds the charge when the cancellation agent is said to be right", async () => {
    const team = aTeam({ change: billing("if (yen) charge *= 2") });
    const [{ id, example }] = (await team.run()).findings;
    const pin = (await team.rule("pin", id, "--agent", "cancel")).json;
    expect(pin.charge).toBe(example.amounts.switch.charge / 2);
    const { findings } = await team.run();
    expect(findings.find(({ property }) => property === "pinned-case")).toMatchObject({
      agent: "switch",
      detail: expect.stringContaining("right charge"),
    });
    team.write("switch.mjs", billing());
    expect((await team.run()).code).toBe(0);
    await team.rule("pin", id, "--agent", "cancel", "--charge", 1, "--supersedes", pin.id);
    expect((await team.run()).code).toBe(1);
  });

  test("is not shed by renaming its comparison", async () => {
    const team = aTeam({ cancel: noYen });
    await team.rule("pin", (await team.run()).findings[0].id, "--agent", "switch");
    team.write("switch.mjs", noYen);
    team.configure({ comparisons: { billing: { agents: ["cancel", "switch"] } } });
    expect(await team.run()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("ledgerdiff policy move default billing"),
    });
    await team.command("policy", "move", "default", "billing");
    expect((await team.run()).lines).toContain("violation pinned-case cancel open");
  });
});

describe("an acceptance", () => {
  test("expires with no run, and can be made again", async () => {
    const team = aTeam({ cancel: noYen });
    const [{ id }] = (await team.run()).findings;
    const { state, ...ruling } = (await team.rule("accept", id, "--until", "30d", "--preview")).json.ruling;
    team.write("policy.json", { rulings: [{ ...ruling, until: "2020-01-01T00:00:00Z" }] });
    await team.command("policy", "import", "policy.json");
    expect((await team.json("findings", id)).json).toMatchObject({
      status: "open",
      lapsed: expect.stringContaining("expired"),
    });
    await team.rule("accept", id, "--until", tomorrow());
    const { json } = await team.json("findings", id);
    expect([json.status, json.lapsed, (await team.run()).code]).toEqual(["accepted", undefined, 0]);
  });

  test("is refused where it would do nothing", async () => {
    const team = aTeam({ cancel: unused });
    const [{ id }] = (await team.run()).findings;
    expect((await team.rule("accept", id, "--until", "30d", "--rate", "5%")).stderr).toContain("would not cover it");
    await team.rule("rule", id, "--value", "used");
    expect(await team.rule("accept", id, "--until", "30d")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("has been ruled on"),
    });
  });

  test("shows its ceiling on the form, and takes the reviewer's", async () => {
    const team = aTeam({ cancel: billing("if (yen && credit > 5) credit -= 5") });
    const [{ id, ceiling }] = (await team.run()).findings;
    const { visit, submit } = await team.serve();
    const page = await visit(`/findings/${id}`);
    expect(page.text).toContain(`By up to ${ceiling.amount} minor units on a case`);
    expect((await submit(page, { choice: "accept", until: tomorrow(), amount: "80" })).text).toContain(
      "by up to 80 minor units",
    );
    team.write("cancel.mjs", billing("if (yen && credit > 70) credit -= 70"));
    expect((await team.run()).code).toBe(0);
  });
});

test("an answer for every comparison names and replaces one comparison's own", async () => {
  const agents = ["cancel", "switch"];
  const team = aTeam({ cancel: unused, comparisons: { default: { agents }, other: { agents } } });
  const [{ id }] = (await team.run()).findings;
  const own = (await team.rule("rule", "effectiveDay", "--value", "unused", "--comparison", "other")).json;
  expect((await team.rule("rule", id, "--value", "used", "--preview")).json.replaces).toMatchObject([{ id: own.id }]);
  const { visit, submit } = await team.serve();
  const page = await visit(`/findings/${id}`);
  expect((await submit(page, { choice: "value:used", preview: "1" })).text).toMatch(
    /It would replace.*ruling in other/,
  );
  await submit(page, { choice: "value:used" });
  expect((await team.json("rulings")).json).toMatchObject([{ supersedes: [own.id] }]);
});

test("with a second approval, a ruling on the command line is a proposal", async () => {
  const team = aTeam({ cancel: unused, change: unused, service: { secondApproval: true } });
  const { id, state } = (await team.rule("rule", "effectiveDay", "--value", "used", "--author", "finance")).json;
  expect([state, (await team.run()).code]).toEqual(["proposed", 0]);
  await team.command("approve", id, "--author", "controller");
  expect((await team.run()).code).toBe(1);
});

describe("a pull request's finding", () => {
  const crash = (message) => billing(`if (yen) throw new Error("${message}")`);
  const pageOf = ({ visit }, { run, findings }) => visit(`/runs/${run.id}/findings/${findings[0].id}`);

  test("is ruled on with its own evidence, where another has a different one under that id", async () => {
    const team = aTeam();
    const pullRequest = (number, message) => {
      team.write("cancel.mjs", crash(message));
      return team.run("--pull-request", number);
    };
    const [first, second] = [await pullRequest(1, "No rate"), await pullRequest(2, "No account")];
    expect((await team.rule("accept", first.findings[0].id, "--until", "30d")).stderr).toContain(
      `--run ${first.run.id}`,
    );
    const service = await team.serve();
    const page = await pageOf(service, first);
    expect([page.text.includes("No rate"), page.text.includes("No account")]).toEqual([true, false]);
    await service.submit(page, { choice: "accept", until: tomorrow() });
    expect([(await pullRequest(1, "No rate")).code, (await pullRequest(2, "No account")).code]).toEqual([0, 1]);
    await team.rule("accept", second.findings[0].id, "--until", "30d", "--run", second.run.id);
    expect([(await pullRequest(1, "No rate")).code, (await pullRequest(2, "No account")).code]).toEqual([0, 0]);
  });

  test("that brings back a fixed bug has its evidence and a form, and says so once it is mended", async () => {
    const team = aTeam({ cancel: noYen });
    await team.run();
    team.write("cancel.mjs", billing());
    await team.run();
    team.write("cancel.mjs", noYen);
    const broken = await team.run("--pull-request", 3);
    const service = await team.serve();
    expect((await pageOf(service, broken)).text).toMatch(/Regressed.*Make a ruling/);
    team.write("cancel.mjs", billing());
    await team.run("--pull-request", 3);
    expect((await pageOf(service, broken)).text).toMatch(/Fixed.*Nothing to decide/);
  });

  test("outlives pruning, accepted or not, and a fixed finding keeps its rate", async () => {
    const team = aTeam({ cancel: noYen });
    const [onMain] = (await team.run()).findings;
    team.write("cancel.mjs", crash("No rate"));
    const [accepted] = (await team.run("--pull-request", 1)).findings;
    await team.rule("accept", accepted.id, "--until", "30d");
    team.write("cancel.mjs", unused);
    const [open] = (await team.run("--pull-request", 2)).findings;
    team.write("cancel.mjs", billing());
    await team.run("--pull-request", 3);
    await team.run("--cases", 150);
    expect((await team.command("prune", "--keep-days", 0)).stdout).toContain("3 runs");
    const statusOf = async ({ id }) => (await team.json("findings", id)).json.status;
    expect([await statusOf(accepted), await statusOf(open)]).toEqual(["accepted", "open"]);
    expect((await (await team.serve()).visit(`/findings/${onMain.id}`)).text).toContain(`${onMain.cases} of 400 cases`);
  });
});

test.each([
  ["comparison", { comparisons: { other: { agents: ["switch"] } } }],
  ["agent", { agents: { switch: pair.switch } }],
  ["feature", { cases: { features: ["seats"] } }],
])("a finding leaves the inbox when its %s is removed", async (what, settings) => {
  const team = aTeam({ cancel: noYen });
  await team.run();
  team.configure(settings);
  if (what === "feature") await team.run();
  expect(await team.inbox()).toEqual([]);
  expect((await (await team.serve()).api("/api/findings")).body.items).toEqual([]);
});
