import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../../support/cli.js";
import { aModel, aProvider, calling, creditOf, failing, observe, post, reply, saying, sound } from "./provider.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [
    "Ollama",
    failing(500, { type: "api_error", message: "error parsing tool call: raw='{\"a\":', err=unexpected end" }),
  ],
  ["llama.cpp", failing(500, { code: 500, type: "server_error", message: "Failed to parse input at pos 184: <tool" })],
  ["Groq", failing(400, { code: "output_parse_failed", message: "Parsing failed.", failed_generation: "Let me" })],
])("a malformed tool call that %s reports as an error is the model's fault", async (_, answer) => {
  const { observation } = await observe([answer, calling(post()), saying("Done.")]);
  expect(observation).toMatchObject({ outcome: "fault", fault: "bad-arguments" });
});

test.each(["insufficient_system_resource", "aborted"])("the finish reason %s is an outage", async (reason) => {
  const { observation } = await observe([reply({ content: "Let me" }, reason)]);
  expect(observation).toMatchObject({ outcome: "unavailable", message: expect.stringContaining(reason) });
});

test("a reply that was broken off is an outage in an earlier release's recording too", async () => {
  const [{ baseURL }, directory] = [await aProvider([saying("Let me")]), folderWith()];
  const ask = async (mode) => (await aModel({ baseURL }, {}, { replies: { mode, directory } }))();
  await ask("record");
  const file = join(directory, readdirSync(directory)[0]);
  writeFileSync(file, readFileSync(file, "utf8").replace('"stop"', '"aborted"'));
  expect(await ask("replay")).toMatchObject({ outcome: "unavailable", message: expect.stringContaining("aborted") });
});

test("tokens written to the cache are priced, from the list or as given", async () => {
  const details = { cached_tokens: 200, cache_write_tokens: 400 };
  const usage = { prompt_tokens: 1000, completion_tokens: 0, prompt_tokens_details: details };
  const costAt = async (settings) =>
    (await observe([reply({ content: "No." }, "stop", { usage })], settings)).observation.usage.costUsd * 1e6;
  expect(await costAt({ price: { input: 1, output: 1, cachedInput: 0.1, cacheWrite: 2 } })).toBeCloseTo(400 + 20 + 800);
  expect(await costAt({ preset: "anthropic", model: "claude-sonnet-4-5" })).toBeCloseTo(1200 + 60 + 1500);
});

test("Gemini is sent no list of types", async () => {
  const strict = (body) => (/"type":\[/.test(JSON.stringify(body.tools)) ? failing(400, "Not repeating") : sound(body));
  const tools = ["get_subscription", "post_entries", "set_access"];
  const { observation, requests } = await observe(strict, { preset: "gemini", tools });
  expect(observation.entries).toEqual(creditOf(3000));
  expect(requests[0].body.tools[2].function.parameters.properties.planId).toEqual({ type: "string", nullable: true });
});

test("Azure is asked through Responses, and what was recorded over Chat Completions still replays", async () => {
  vi.stubEnv("MY_KEY", "sk-test-0123456789");
  const azure = { preset: "azure", apiKeyEnv: "MY_KEY" };
  expect((await observe([failing(404, "No")], azure)).requests[0].url).toBe("/v1/responses");

  const [{ baseURL }, directory] = [await aProvider(sound), folderWith()];
  await (await aModel({ ...azure, baseURL, api: "chat" }, {}, { replies: { mode: "record", directory } }))();
  const replay = await aModel({ ...azure, baseURL }, {}, { replies: { mode: "replay", directory } });
  expect((await replay()).entries).toEqual(creditOf(3000));
});
