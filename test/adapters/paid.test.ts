import { setImmediate as nextTurn } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { resolveAgent } from "../../src/config/resolve-agent.js";
import { withAgents } from "../../src/runs/calling/with-agents.js";
import { aCase } from "../support/cases.js";
import { folderWith, ledgerdiff } from "../support/cli.js";
import { aProvider, failing } from "./openai/provider.js";
import { anAgent } from "./proxy/proxied.js";

const KEY = "sk-test-0123456789";
const sdks = {
  Vercel: (baseURL) =>
    generateText({ model: createOpenAI({ baseURL, apiKey: KEY }).chat("m"), prompt: "Hi", maxRetries: 0 }),
  OpenAI: (baseURL) =>
    new OpenAI({ baseURL, apiKey: KEY, maxRetries: 0 }).chat.completions.create({ model: "m", messages: [] }),
};

async function meeting(sdk, answer, settings = {}) {
  const { baseURL } = await aProvider([answer]);
  return (await anAgent({ function: () => sdks[sdk](baseURL), provider: "p", ...settings }))();
}

test.each(Object.keys(sdks).flatMap((sdk) => [429, 500, 503, 401].map((status) => [sdk, status])))(
  "when %s's SDK throws a %i, the call is errored, with or without the world's tools",
  async (sdk, status) => {
    const answer = failing(status, { message: status === 401 ? `Bad key ${KEY}` : "No" });
    for (const observation of [await meeting(sdk, answer), await meeting(sdk, answer, { tools: true })]) {
      expect([observation.outcome, observation.fatal ?? false]).toEqual(["unavailable", status === 401]);
      expect(JSON.stringify(observation)).not.toContain(KEY);
    }
  },
);

test.each(Object.keys(sdks))("%s's SDK: a dropped line is errored, a bad request or tool call is not", async (sdk) => {
  expect([
    await meeting(sdk, (_, response) => void response.destroy()),
    await meeting(sdk, failing(400, { message: "No messages" })),
    await meeting(sdk, failing(500, { message: "error parsing tool call" })),
  ]).toMatchObject([{ outcome: "unavailable" }, { fault: "crash" }, { fault: "bad-arguments" }]);
});

const withStatus = (status) => Object.assign(new Error("No"), { status });

test.each([
  ["a free agent's 503", {}, withStatus(503), "fault"],
  ["a paid agent's own 500", { paid: true }, withStatus(500), "fault"],
  ["a 503 that may be one of the world's tools'", { paid: true, tools: true }, withStatus(503), "fault"],
  ["a 429 that a framework has wrapped", { paid: true }, new Error("Oops", { cause: withStatus(429) }), "unavailable"],
])("%s is told apart", async (_, settings, error, outcome) => {
  expect((await (await anAgent({ function: () => Promise.reject(error), ...settings }))()).outcome).toBe(outcome);
});

test("a paid agent has at most 8 calls in flight", async () => {
  const inFlight = { now: 0, most: 0 };
  async function slow() {
    inFlight.most = Math.max(inFlight.most, ++inFlight.now);
    await nextTurn();
    inFlight.now--;
    return { credit: 3000 };
  }
  const agents = [resolveAgent("own", { role: "cancellation", function: slow, provider: "p" }, ".")];
  const scenarios = Array(100).fill({ case: aCase() });
  const recorded = await withAgents({ agents }, undefined, (caller) => caller.ask(scenarios, { purpose: "cases" }));
  expect([recorded.length, inFlight.most]).toEqual([100, 8]);
});

function project(settings) {
  const agents = { own: { role: "cancellation", module: "./agent.mjs", provider: "p", ...settings } };
  const folder = folderWith({
    "ledgerdiff.config.json": { agents, cases: { count: 50, features: ["seats"] }, seed: 1 },
    "agent.mjs": `export default ({ plan, cycleDays, day }) => ({
      credit: Math.round((plan.unitAmount * plan.seats * (cycleDays - day)) / cycleDays),
      usage: { inputTokens: 4000, outputTokens: 200 },
    });`,
  });
  return (...flags) => ledgerdiff(folder, "run", "--json", ...flags);
}

test("the tokens that an agent reports are priced, so it is kept to a budget, and it is timed", async () => {
  const { json } = await project({ price: { input: 2, output: 10 } })("--budget-usd=0.1");
  expect(json.providers.rows).toMatchObject([
    { cases: 10, costUsd: expect.closeTo(0.1, 9), latencyMs: { median: expect.any(Number) } },
  ]);
});

test("--replay refuses a paid agent that has no proxy", async () => {
  expect(await project()("--replay=.")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Agent "own" is paid, and --replay can\'t stand in for its calls'),
  });
});
