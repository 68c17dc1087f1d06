import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { folderWith, ledgerdiff, repository } from "../../support/cli.js";
import { aProvider, failing } from "../openai/provider.js";
import { anAgent, fixture } from "./proxied.js";

const KEY = "sk-test-0123456789";
const price = { input: 2, output: 10 };
const wires = ["chat", "responses", "messages"].flatMap((api) => [false, true].map((stream) => ({ api, stream })));
beforeEach(() => void vi.stubEnv("MY_KEY", KEY));
afterEach(() => vi.unstubAllEnvs());

/** A server written by others, whose model looks, credits and says so. Each request costs 0.3 cents. */
async function aModel(slip = (_subscription) => 0) {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  const usage = { prompt_tokens: 1000, completion_tokens: 100, input_tokens: 1000, output_tokens: 100 };
  const calling = (name, input) => ({ usage, toolCalls: [{ name, arguments: JSON.stringify(input) }] });
  mock.on({ predicate: () => true }, ({ messages }) => {
    const results = messages.filter(({ role }) => role === "tool");
    if (results.length !== 1) return results.length === 0 ? calling("look_up", {}) : { usage, content: "Done." };
    const subscription = JSON.parse(results[0].content);
    const { plan, cycleDays, day } = subscription;
    const cents = Math.round((plan.unitAmount * plan.seats * (cycleDays - day)) / cycleDays);
    return calling("issue_credit", { cents: cents + slip(subscription) });
  });
  const baseURL = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  return { mock, modelProxy: { baseURL, apiKeyEnv: "MY_KEY", price } };
}

const agentOn = (wire, modelProxy) => ({ module: fixture("glue.mjs"), options: { model: "m", ...wire }, modelProxy });

test.each(wires)("over $api, streamed: $stream, it is priced, written down, recorded and replayed", async (wire) => {
  const { mock, modelProxy } = await aModel();
  const directory = folderWith();
  const settings = agentOn(wire, modelProxy);
  const recorded = await (await anAgent(settings, { replies: { mode: "record", directory } }))();
  expect(recorded).toMatchObject({
    amounts: { credit: 3000 },
    usage: { requests: 3, inputTokens: 3000, outputTokens: 300, costUsd: expect.closeTo(0.009, 9) },
  });
  expect(recorded.transcript).toEqual([
    { role: "system", content: "You are a billing agent. Credit the days that are left." },
    { role: "user", content: "Please cancel my plan." },
    { role: "assistant", toolCalls: [{ name: "look_up", arguments: "{}" }] },
    { role: "tool", content: expect.stringContaining('"unitAmount":9000') },
    { role: "assistant", toolCalls: [{ name: "issue_credit", arguments: '{"cents":3000}' }] },
    { role: "tool", content: '{"credited":3000}' },
    { role: "assistant", content: "Done." },
  ]);

  vi.unstubAllEnvs();
  expect(await (await anAgent(settings, { replies: { mode: "replay", directory } }))()).toEqual(recorded);
  expect(mock.getRequests()).toHaveLength(3);
});

test.each([wires[0], wires[5]])("over $api, streamed: $stream, a refused key is errored", async (wire) => {
  const { baseURL } = await aProvider([failing(401, { message: `Bad key ${KEY}` })]);
  const observation = await (await anAgent(agentOn(wire, { baseURL, apiKeyEnv: "MY_KEY" })))();
  expect(observation).toMatchObject({
    outcome: "unavailable",
    fatal: true,
    message: expect.stringContaining("401: Bad key [key]"),
  });
});

test("a replayed run finds what the recorded run found, sends nothing, and no file holds the key", async () => {
  const [sound, slipping] = [await aModel(), await aModel(({ plan }) => (plan.seats > 1 ? 500 : 0))];
  const agents = {
    sound: { role: "cancellation", ...agentOn(wires[1], sound.modelProxy) },
    slipping: { role: "cancellation", ...agentOn(wires[4], slipping.modelProxy) },
  };
  const cases = { count: 12, features: ["seats"] };
  const policy = { timeUnit: "day", effectiveDay: "used", divisor: "actual", rounding: "half-up" };
  const folder = folderWith({ "ledgerdiff.config.json": { agents, cases, policy, seed: 1 } });
  const run = async (...flags) => (await ledgerdiff(folder, "run", "--json", ...flags)).json;
  const sent = () => sound.mock.getRequests().length + slipping.mock.getRequests().length;

  const recorded = await run("--record=replies", "--db=night.db");
  expect(new Set(recorded.findings.map(({ agent }) => agent))).toEqual(new Set(["slipping"]));
  expect(recorded.providers.rows.map(({ costUsd }) => costUsd)).toEqual(Array(2).fill(expect.closeTo(0.108, 9)));
  const before = sent();
  const { totals, findings, providers } = await run("--replay=replies", "--db=pull.db");
  expect(recorded).toMatchObject({ totals, findings, providers });
  expect(await run("--replay=replies", "--seed=2", "--cases=2", "--db=other.db")).toMatchObject({
    verdict: "inconclusive",
    totals: { matched: 0 },
  });
  expect(sent()).toBe(before);

  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(KEY))).toEqual([]);
}, 120_000);

test("a budget of 9 cents buys 10 calls", async () => {
  const { mock, modelProxy } = await aModel();
  const agents = { own: { role: "cancellation", ...agentOn(wires[0], modelProxy) } };
  const folder = folderWith({ "ledgerdiff.config.json": { agents, cases: { features: ["seats"] }, seed: 1 } });
  const { json } = await ledgerdiff(folder, "run", "--json", "--cases=100", "--budget-usd=0.09");
  expect(json.reasons.join()).toContain("$0.09 ran out");
  expect(mock.getRequests()).toHaveLength(30);
});

test("the manual's glue works, in under 15 lines", async () => {
  const manual = readFileSync(join(repository, "docs/nightly.md"), "utf8");
  const [, glue] = /```js\n(\/\/ glue\.mjs\n.*?)```/s.exec(manual);
  expect(glue.trim().split("\n").length).toBeLessThan(15);
  const placed = glue
    .replace("./support-agent.mjs", fixture("support-agent.mjs"))
    .replace("@ai-sdk/openai", join(repository, "node_modules/@ai-sdk/openai/dist/index.mjs"));
  const module = join(folderWith({ "glue.mjs": placed }), "glue.mjs");
  const ask = await anAgent({ module, modelProxy: (await aModel()).modelProxy });
  expect((await ask()).amounts.credit).toBe(3000);
});
