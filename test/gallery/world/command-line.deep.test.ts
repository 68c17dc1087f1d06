import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ledgerdiff, repository } from "../../support/cli.js";

const role = "proration";
const sound = { role, module: join(repository, "agents/stateful/switch.ts"), stateful: true };

const planted = (fault) => ({
  ...sound,
  module: join(repository, "test/gallery/world/agent.ts"),
  options: { role, fault },
});
const processors = readFileSync("agents/stateful/processors.jsonl", "utf8");

function besideSound(other, files = {}) {
  return folderWith({ "ledgerdiff.config.json": { agents: { sound, other } }, ...files });
}

test("a planted fault is one finding, with one fault and both timelines, and it replays exactly", async () => {
  const folder = besideSound(planted("retries a payment with a fresh key"));
  const { code, json } = await ledgerdiff(folder, "run", "--cases", "60", "--seed", "1", "--json");
  expect(code).toBe(1);
  expect(json.findings).toMatchObject([{ kind: "violation", agent: "other", property: "charge-once" }]);

  const [{ id, example }] = json.findings;
  const { sound: once, other: twice } = example.observations;
  expect(example.schedule.faults).toHaveLength(1);
  expect(twice.trace.state.movements).toEqual([...once.trace.state.movements, ...once.trace.state.movements]);
  for (const { trace } of [once, twice]) {
    expect(new Set(trace.timeline.map(({ kind }) => kind))).toEqual(
      new Set(["delivery", "tool", "fault", "posting", "reply"]),
    );
  }

  const replayed = await ledgerdiff(folder, "replay", id, "--json");
  expect(replayed.stdout).toContain('"timeline"');
  expect(replayed.json.example.observations.other.trace).toEqual(twice.trace);
});

test.each([
  ["trusts an expired key for a charge that follows twenty writes", "charge-once", ["crash", "long-wait"]],
  ["refuses a return to an earlier plan as a duplicate", "new-operation", ["next-change"]],
  ["keys an operation by its subscription and period", "new-operation", ["next-change"]],
  ["lets the slower of two upgrades win", "concurrent-changes", ["overlap"]],
])("an agent that %s has one finding in a short run, which names the faults", async (fault, property, kinds) => {
  const { json } = await ledgerdiff(besideSound(planted(fault)), "run", "--cases", "55", "--seed", "1", "--json");
  expect(json.findings).toMatchObject([{ agent: "other", property, detail: expect.stringMatching(/\$\d/) }]);
  expect(json.findings[0].example.schedule.faults.map(({ kind }) => kind)).toEqual(kinds);
});

test("an agent that only returns entries is not tested under faults, even if it is marked stateful", async () => {
  const folder = besideSound({ ...sound, module: join(repository, "agents/switch.ts") });
  const { json } = await ledgerdiff(folder, "run", "--cases", "30", "--seed", "1", "--json");
  const notTested = Object.fromEntries(json.properties.map(({ name, notTested }) => [name, notTested]));
  expect(notTested).toMatchObject({ "webhook-signature": ["other"], "post-once": ["other"], balance: [] });
});

test("the manual's cases file shows a failed change against three processors, and 400.00 from a fresh key", async () => {
  const agents = {
    sound,
    keeps: planted("keeps the charge for a failed change"),
    fresh: planted("retries a payment with a fresh key"),
  };
  const config = { agents, comparisons: { default: { agents: Object.keys(agents) } } };
  const folder = folderWith({ "ledgerdiff.config.json": config, "processors.jsonl": processors });
  const { json } = await ledgerdiff(folder, "run", "--cases-file", "processors.jsonl", "--json");
  const [never, always, timesOut, invoice] = json.notes.filter((note) => note.startsWith("Case "));

  expect(never).toMatch(/^Case never-commits: .* "sound" undid it, with no charge or refund/);
  for (const note of [always, timesOut]) {
    expect(note).toContain('"sound" undid it, with a charge of $60.00 and a reversal of $60.00.');
    expect(note).toMatch(/"keeps" broke rollback: .* was charged \$60\.00, where nothing was due/);
  }
  expect(invoice).toContain('"sound" finished, with a charge of $200.00.');
  expect(invoice).toContain('"fresh" broke charge-once: The processor holds 2 charges, $400.00 in all');

  const stakes = json.findings.map(({ agent, property, stake }) => [agent, property, stake[0].customerLoses]);
  expect(stakes.sort()).toEqual([
    ["fresh", "charge-once", 26000],
    ["keeps", "rollback", 12000],
  ]);
});

test("a key kept in the memory of a module that the agent imports is lost in a restart", async () => {
  const agent = `
    import { keys } from "./keys.mjs";
    export default async function change({ id }, { tools }) {
      if (!keys.has(id)) keys.set(id, crypto.randomUUID());
      await tools.create_charge({ idempotencyKey: keys.get(id), amount: 20000 });
      const entries = [{ account: "cash", debit: 20000 }, { account: "deferred_revenue", credit: 20000 }];
      await tools.post_entries({ idempotencyKey: id, entries });
    }`;
  const faults = [
    { kind: "crash", mode: "after", call: "create_charge" },
    { kind: "restart", mode: "before-events" },
  ];
  const files = {
    "agent.mjs": agent,
    "keys.mjs": "export const keys = new Map();",
    "case.json": { ...JSON.parse(processors.split("\n")[3]), faults },
  };
  const folder = besideSound({ ...sound, module: "./agent.mjs" }, files);
  const { json } = await ledgerdiff(folder, "run", "--cases-file", "case.json", "--json");
  expect(json.findings).toMatchObject([
    { agent: "other", property: "survives-restart", detail: expect.stringContaining("2 charges, $400.00") },
  ]);
  expect(json.properties).toContainEqual(expect.objectContaining({ name: "survives-restart", checked: 2, failed: 1 }));
});
