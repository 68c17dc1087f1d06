import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { requestFor } from "../../src/cases/request.js";
import { loadConfig, resolveConfig } from "../../src/config/load.js";
import { recordAgent } from "../../src/runs/one-off/record-agent.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";
import { aCase } from "../support/cases.js";
import { folderWith, repository } from "../support/cli.js";
import { conductOver, connections } from "./fixtures/connections.js";

const results = async (agent, conducts) => (await agent.run(conducts.map((conduct) => aCall(conduct)))).map(resultOf);

const prices = [300, 9000, 600];
const cases = prices.map((unitAmount) =>
  aCase({ id: `c_${unitAmount}`, plan: { id: "basic", unitAmount, seats: 1 }, customer: aCall().request.customer }),
);

const specs = {
  ...Object.fromEntries(
    Object.entries(connections).map(([kind, to]) => [kind, async () => aSpec(await to("conduct.mjs"))]),
  ),
  openai: async () => (await loadConfig(join(repository, "ledgerdiff.config.json"))).agents["steady-cancel"],
  stripe: async () => (await loadConfig(join(repository, "ledgerdiff.config.json"))).agents.stripe,
  preset: async () => aSpec({ kind: "preset", preset: "lago" }),
  async recording() {
    const folder = folderWith({ "cases.jsonl": cases.map((one) => JSON.stringify(one)).join("\n") });
    const config = resolveConfig({ agents: { old: { role: "cancellation", preset: "lago" } } }, folder);
    const request = { out: join(folder, "old.jsonl"), casesFile: join(folder, "cases.jsonl") };
    await recordAgent(config, "old", request, new AbortController().signal);
    return aSpec({ kind: "recording", path: request.out });
  },
};

test.each(Object.keys(specs))("the %s adapter gives each call, in order, its credit as plain data", async (kind) => {
  const spec = await specs[kind]();
  const agent = await opened(spec);
  const calls = () => cases.map((one) => ({ request: requestFor(spec.role, one), attemptId: one.id, trial: 0 }));
  const asked = calls();
  const observations = await agent.run(asked);
  // Stripe counts seconds, so it credits the day of the change as well.
  const daysLeft = kind === "stripe" ? 11 : 10;
  expect(observations.map(resultOf)).toEqual(prices.map((price) => (price * daysLeft) / 30));
  expect(JSON.parse(JSON.stringify(observations))).toEqual(observations);
  expect(asked).toEqual(calls());
  expect(await agent.run([])).toEqual([]);
  expect(agent.batchMax).toBeLessThanOrEqual(agent.inFlightMax);
  await agent.close();
});

describe.each(Object.keys(connections))("a %s agent", (kind) => {
  test("keeps answers with their calls, however they are ordered or batched", async () => {
    const agent = await conductOver(kind);
    const batches = [
      [aCall("late", 300), aCall("answer", 600), aCall("reuse", 900), aCall("reuse", 1200)],
      [aCall("answer", 1500), aCall("late", 1800)],
    ];
    const answers = await Promise.all(batches.map((calls) => agent.run(calls)));
    expect(answers.flat().map(resultOf)).toEqual([100, 200, 300, 400, 500, 600]);
  });

  test("gets a case's metadata untouched", async () => {
    const written = ["null", "false", "0", '""', '{"__proto__":{"b":[1]},"a":2}'];
    const call = aCall("metadata");
    const calls = written.map((json) => ({ ...call, request: { ...call.request, metadata: JSON.parse(json) } }));
    const answers = await (await conductOver(kind)).run(calls);
    expect(answers.map(({ entries }) => entries[0].memo)).toEqual(written);
  });

  test("gets its attempt and options, and has its usage, transcript and odd amounts passed on", async () => {
    const agent = await conductOver(kind);
    const [context, rich, odd] = await agent.run([aCall("context"), aCall("rich"), aCall("odd")]);
    expect(context.entries[0].memo).toEqual({ attemptId: "attempt_context_9000", options: { region: "eu" } });
    expect(rich).toMatchObject({
      entries: [
        { debit: 3000, credit: 0 },
        { debit: 0, credit: 3000 },
      ],
      usage: { inputTokens: 12, outputTokens: 3, costUsd: 0.01 },
      transcript: [{ role: "assistant", content: "Crediting\u2028now" }],
    });
    expect(odd.entries).toEqual([{ account: "nowhere", debit: -29.99, credit: "12.50" }]);
  });

  test("has its own faults told from outages and from cases that it declines", async () => {
    const agent = await conductOver(kind);
    const conducts = ["throw", "fault", "unavailable", "unsupported", "notLedger", "notNumber", "answer"];
    expect(await agent.run(conducts.map((conduct) => aCall(conduct)))).toMatchObject([
      { outcome: "fault", fault: "crash", message: "RangeError: No days left" },
      { outcome: "fault", fault: "crash", message: "No such plan" },
      { outcome: "unavailable", message: "Database down" },
      { outcome: "unsupported", message: "No weekly plans" },
      { fault: "reply", message: expect.stringContaining(`"entries" is '3000'`) },
      {
        fault: "reply",
        message: expect.stringMatching(/entries\[0\] has a debit of (NaN|null) on unused_time_credit/),
      },
      { outcome: "answered" },
    ]);
  });

  test("times out only on the call that never answers", async () => {
    const agent = await conductOver(kind, { timeoutMs: 300 });
    expect(await results(agent, ["answer", "never", "late", "answer"])).toEqual([3000, "timeout", 3000, 3000]);
  });

  test("does not time out on calls that only waited their turn", async () => {
    const agent = await conductOver(kind, { timeoutMs: 400 });
    expect(await results(agent, Array(6).fill("slow"))).toEqual(Array(6).fill(3000));
  });

  test("stops at once when the run is aborted", async () => {
    const controller = new AbortController();
    const agent = await conductOver(kind, { timeoutMs: 3_600_000 }, controller.signal);
    const running = agent.run([aCall("never")]);
    setTimeout(() => controller.abort("cancel"), 50);
    await expect(running).rejects.toBe("cancel");
  });
});

describe.each(["module", "command"])("a %s agent's process", (kind) => {
  test("is restarted after it exits or is killed, and the right call is blamed", async () => {
    const agent = await conductOver(kind);
    const [first, second] = await Promise.all([
      agent.run(["late", "exit", "answer"].map((conduct) => aCall(conduct))),
      agent.run(["answer", "kill", "late"].map((conduct) => aCall(conduct))),
    ]);
    expect([...first, ...second].map(resultOf)).toEqual([3000, "crash", 3000, 3000, "crash", 3000]);
    expect(first[1]).toMatchObject({ message: "The process exited with code 7.", stderr: "giving up" });
    expect(second[1].message).toContain("SIGKILL");
  });

  test("is stopped when it spins, and the calls behind it are answered", async () => {
    const agent = await conductOver(kind, { timeoutMs: 300 });
    const observations = await agent.run(["answer", "late", "spin", "answer"].map((conduct) => aCall(conduct)));
    expect(observations.map(resultOf)).toEqual([3000, 3000, "timeout", 3000]);
    expect(observations[2].stderr).toBe("entering the loop");
  });

  test("may print what it likes", async () => {
    expect(await results(await conductOver(kind), ["print", "answer", "print"])).toEqual([3000, 3000, 3000]);
  });

  test("does not blame a call for an exit that an earlier one set off, even in an agent known to exit", async () => {
    const agent = await conductOver(kind);
    await results(agent, ["answer", "exit", "answer", "exit", "answer", "exit"]);
    expect(await results(agent, ["timeBomb", "late", "late"])).toEqual([3000, 3000, 3000]);
  });
});
