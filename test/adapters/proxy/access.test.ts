import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { resolveConfig } from "../../../src/config/load.js";
import { served } from "../../support/agents.js";
import { aProvider, saying } from "../openai/provider.js";
import { anAgent, fixture, send } from "./proxied.js";

const KEY = "sk-test-0123456789";
beforeEach(() => void vi.stubEnv("MY_KEY", KEY).stubEnv("OPENAI_API_KEY", KEY).stubEnv("MY_HEADER", `Bearer ${KEY}`));
afterEach(() => vi.unstubAllEnvs());

const hosting = (name) => [
  process.execPath,
  fileURLToPath(new URL(`../fixtures/${name}.mjs`, import.meta.url)),
  fixture("asker.mjs"),
];
const connections = {
  module: () => ({ module: fixture("asker.mjs") }),
  "module with tools": () => ({ module: fixture("asker.mjs"), tools: true }),
  command: () => ({ command: hosting("command") }),
  "command with tools": () => ({ command: hosting("command"), tools: true }),
  service: async () => ({ url: await served(hosting("server")) }),
};

test.each(Object.keys(connections))("a %s reaches its model through context.modelUrl", async (kind) => {
  const { baseURL, requests } = await aProvider([saying("3000")]);
  const modelProxy = { baseURL, apiKeyEnv: "MY_KEY", price: { input: 1, output: 0 } };
  const observation = await (await anAgent({ ...(await connections[kind]()), modelProxy }))();
  expect(observation).toMatchObject({ amounts: { credit: 3000 }, usage: { costUsd: 0.001 } });
  expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
});

test.each(["module", "command"])("a %s finds no key in its environment", async (kind) => {
  const { baseURL, requests } = await aProvider([saying("3000")]);
  await (await anAgent({ ...connections[kind](), modelProxy: { baseURL, apiKeyEnv: "MY_KEY" } }))();
  expect(requests[0].body.messages[0].content).toBe("Keys: held-by-ledgerdiff held-by-ledgerdiff held-by-ledgerdiff");
});

test("the agent's own credentials stay behind, and a key that the provider repeats is not passed on", async () => {
  const { baseURL, requests } = await aProvider([{ body: { content: [{ type: "text", text: `Hello ${KEY}` }] } }]);
  const headers = { "x-api-key": "mine", authorization: "mine", cookie: "mine", "anthropic-beta": "caching" };
  let heard = "";
  const ask = await anAgent({
    modelProxy: { preset: "anthropic", baseURL, apiKeyEnv: "MY_KEY" },
    async function(_, { modelUrl }) {
      heard = await (await send(`${modelUrl}/v1/messages?beta=true`, {}, { headers })).text();
      return { credit: 0 };
    },
  });
  await ask();
  expect(heard).toContain("Hello [key]");
  expect(requests).toMatchObject([{ url: "/v1/messages", headers: { "x-api-key": KEY, "anthropic-beta": "caching" } }]);
  expect(requests[0].headers.authorization).toBeUndefined();
  expect(JSON.stringify(requests)).not.toContain("mine");
});

test("a redirect is not followed", async () => {
  const elsewhere = await aProvider([saying("3000")]);
  const { baseURL } = await aProvider([{ status: 307, headers: { location: elsewhere.baseURL }, body: "" }]);
  const { message } = await (await anAgent({ ...connections.module(), modelProxy: { baseURL } }))();
  expect([message, elsewhere.requests]).toEqual([expect.stringContaining("redirect is not followed"), []]);
});

test("an address is on loopback, is one call's own, and stops working when that is answered", async () => {
  const { baseURL, requests } = await aProvider([saying("3000")]);
  const urls = [];
  const ask = await anAgent({
    modelProxy: { baseURL },
    function: (_, { modelUrl }) => urls.push(modelUrl) && { credit: 0 },
  });
  await Promise.all([ask(), ask()]);
  const { hostname, origin } = new URL(urls[0]);
  expect([hostname, new Set(urls).size]).toEqual(["127.0.0.1", 2]);
  for (const url of [...urls, origin]) expect((await send(`${url}/chat/completions`)).status).toBe(404);
  expect(requests).toEqual([]);
});

test.each([
  ["another path", (url) => send(`${url}/embeddings`), "got POST /embeddings"],
  ["another method", (url) => fetch(`${url}/responses`), "got GET /responses"],
  ["a body that isn't JSON", (url) => send(`${url}/responses`, {}, { body: "{" }), "takes a JSON object"],
])("%s is not passed on, and an agent that fails on it is told why", async (_, request, words) => {
  const { baseURL, requests } = await aProvider([saying("3000")]);
  const ask = await anAgent({
    modelProxy: { baseURL },
    function: async (_, { modelUrl }) => Promise.reject(new Error(`${(await request(modelUrl)).status}`)),
  });
  expect(await ask()).toMatchObject({ outcome: "unavailable", message: expect.stringContaining(words) });
  expect(requests).toEqual([]);
});

test.each([
  [{ preset: "stripe", modelProxy: {} }, "applies only beside module"],
  [{ module: "a.js", modelProxy: { apiKeyEnv: KEY } }, "not hold its value"],
  [{ module: "a.js", modelProxy: {}, price: { input: 1, output: 1 } }, "belongs inside modelProxy"],
  [{ module: "a.js", modelProxy: {}, paid: false }, "can't be false beside modelProxy"],
])("%j is refused", (agent, words) => {
  expect(() => resolveConfig({ agents: { own: { role: "cancellation", ...agent } } }, process.cwd())).toThrow(words);
});

test("a missing key or a bad address is a usage error", async () => {
  const opening = (modelProxy) => anAgent({ ...connections.module(), modelProxy });
  await expect(opening({ baseURL: "URL" })).rejects.toThrow('agents.own.modelProxy.baseURL is "URL"');
  const { baseURL } = await aProvider([]);
  await expect(opening({ baseURL, apiKeyEnv: "NO_SUCH_KEY" })).rejects.toThrow("needs a key in");
});
