import { afterEach, expect, test, vi } from "vitest";
import { endpointOf, openaiSettings, openaiTraits } from "../../../src/adapters/openai/settings.js";
import { aModel, aProvider, failing, observe, sound } from "./provider.js";

const KEY = "sk-test-0123456789";
afterEach(() => vi.unstubAllEnvs());

test("the configured key is sent, and nothing from OpenAI's own variables is", async () => {
  const elsewhere = await aProvider(sound);
  vi.stubEnv("MY_KEY", `${KEY}\n`);
  vi.stubEnv("OPENAI_BASE_URL", elsewhere.baseURL);
  for (const name of ["API_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "not-for-you");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "Authorization: not-for-you\nX-Secret: not-for-you");
  const keyed = await observe(sound, { apiKeyEnv: "MY_KEY" });
  const unkeyed = await observe(sound, { preset: "openai" });
  expect(keyed.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(unkeyed.requests[0].headers.authorization).toBeUndefined();
  expect(JSON.stringify([keyed.requests, unkeyed.requests])).not.toContain("not-for-you");
  expect(elsewhere.requests).toEqual([]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await aProvider(sound);
  const { observation } = await observe([{ status: 307, headers: { location: elsewhere.baseURL }, body: "" }]);
  expect(observation.message).toContain("redirect is not followed");
  expect(elsewhere.requests).toEqual([]);
});

test("a key that the provider repeats is kept out of the observation", async () => {
  vi.stubEnv("MY_KEY", KEY);
  const { observation } = await observe([failing(401, { message: `Bad key ${KEY}` })], { apiKeyEnv: "MY_KEY" });
  expect(observation.message).toContain("Bad key [key]");
  expect(JSON.stringify(observation)).not.toContain(KEY);
});

test("a missing or mangled key is a usage error that names its variable and not its value", async () => {
  const settings = { baseURL: (await aProvider(sound)).baseURL, apiKeyEnv: "MY_KEY" };
  await expect(aModel(settings)).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining("MY_KEY"),
  });
  vi.stubEnv("MY_KEY", `Bearer ${KEY}`);
  await expect(aModel(settings)).rejects.toMatchObject({
    name: "UsageError",
    message: expect.not.stringContaining(KEY),
  });
});

test.each([
  [{}, { name: "openai", api: "responses", apiKeyEnv: "OPENAI_API_KEY" }],
  [{ preset: "groq" }, { baseURL: "https://api.groq.com/openai/v1", api: "chat", apiKeyEnv: "GROQ_API_KEY" }],
  [{ baseURL: "https://api.mistral.ai/v1/" }, { name: "mistral", apiKeyEnv: "MISTRAL_API_KEY" }],
  [{ baseURL: "http://api.openai.com/v1" }, { apiKeyEnv: undefined }],
  [{ preset: "groq", baseURL: "https://api.openai.com/v1" }, { apiKeyEnv: undefined }],
  [{ baseURL: "http://127.0.0.1:9/v1" }, { name: "127.0.0.1:9", api: "chat", apiKeyEnv: undefined }],
])("%j reaches %j", (settings, endpoint) => {
  expect(endpointOf({ model: "m", ...settings })).toMatchObject(endpoint);
});

test.each([
  [{ apiKeyEnv: KEY }, "not hold its value"],
  [{ preset: "azure" }, "azure needs"],
  [{ preset: "openai", simulated: "./m.js" }, "no real provider"],
  [{ parameters: { stream: true } }, "can't set"],
])("%j is refused", (settings, words) => {
  expect(openaiSettings.safeParse({ model: "m", ...settings }).error.message).toContain(words);
});

test("a simulated model is labelled as one", () => {
  expect(openaiTraits({ model: "m", simulated: "./m.js" })).toMatchObject({ simulated: true, provider: "simulated/m" });
});

test.each([
  ["URL", 'agents.model.openai.baseURL is "URL"'],
  ["http://user:hunter2@127.0.0.1:9/v1", "no password"],
  ["http://127.0.0.1:9/v1/chat/completions", "must stop before"],
])("the address %s loads, and is refused when its agent is opened", async (baseURL, words) => {
  const { provider } = openaiTraits(openaiSettings.parse({ model: "m", baseURL }));
  const { name, message } = await aModel({ baseURL }).catch((error) => error);
  expect([name, message]).toEqual(["UsageError", expect.stringContaining(words)]);
  expect(provider + message).not.toContain("hunter2");
});
