import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ledgerdiff, repository } from "../../support/cli.js";

const role = "proration";
const sound = { role, module: join(repository, "agents/stateful/switch.ts"), stateful: true };

function besideSound(other) {
  return folderWith({ "ledgerdiff.config.json": { agents: { sound, other } } });
}

test("a planted fault is one finding, with one fault and both timelines, and it replays exactly", async () => {
  const options = { role, fault: "retries a payment with a fresh key" };
  const folder = besideSound({ ...sound, module: join(repository, "test/gallery/world/agent.ts"), options });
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

test("an agent that only returns entries is not tested under faults, even if it is marked stateful", async () => {
  const folder = besideSound({ ...sound, module: join(repository, "agents/switch.ts") });
  const { json } = await ledgerdiff(folder, "run", "--cases", "30", "--seed", "1", "--json");
  const notTested = Object.fromEntries(json.properties.map(({ name, notTested }) => [name, notTested]));
  expect(notTested).toMatchObject({ "webhook-signature": ["other"], "post-once": ["other"], balance: [] });
});
