import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Throttle } from "../../../src/adapters/openai/throttle.js";
import {
  aModel,
  aProvider,
  calling,
  creditOf,
  failing,
  observe,
  post,
  read,
  reply,
  saying,
  sound,
} from "./provider.js";

const slowDown = (headers = { "retry-after-ms": "20" }) => failing(429, { message: "Slow down" }, headers);

test.each([
  ["a 429", slowDown()],
  ["a 429 inside a 200", failing(200, { code: 429, message: "Upstream is busy" })],
  [
    "Gemini's per-minute quota",
    { status: 429, body: [{ error: { code: 429, message: "You exceeded your current quota" } }] },
  ],
  ["a 502 from a proxy", { status: 502, body: "<html>Bad gateway</html>" }],
  ["null choices", { body: { choices: null } }],
  ["half a JSON body", { body: '{"choices": [' }],
  ["a choice that ends in an error", reply({ content: "" }, "error")],
  ["a dropped connection", (_, response) => void response.destroy()],
])("after %s, the conversation goes on without paying for a turn twice", async (_, trouble) => {
  const { observation } = await observe([calling(read), trouble, calling(post()), saying("Done.")], {
    price: { input: 1, output: 0 },
  });
  expect(observation).toMatchObject({ entries: creditOf(3000), usage: { costUsd: expect.closeTo(0.003, 9) } });
});

test.each([
  ["no quota", failing(429, { code: "insufficient_quota", message: "Check your plan" }), "Check your plan"],
  ["no credit", failing(402, { message: "Add credits" }), "Add credits"],
  ["a bad key", failing(401, { message: "Incorrect API key" }), "401: Incorrect API key"],
  ["an error in an array", { status: 400, body: [{ error: { message: "API key not valid" } }] }, "API key not valid"],
  ["an unknown model", failing(404, "model 'm' not found"), "model 'm' not found"],
  ["an error with no error field", { status: 400, body: { message: "Invalid model" } }, "Invalid model"],
  ["a web page", { body: "<html>Sign in</html>" }, "something other than a model's reply"],
  ["a wait of an hour", slowDown({ "retry-after": "3600" }), "3600 seconds"],
])("%s stops the agent at its first request", async (_, answer, words) => {
  const { baseURL, requests } = await aProvider([answer]);
  const ask = await aModel({ baseURL });
  const expected = { outcome: "unavailable", fatal: true, message: expect.stringContaining(words) };
  expect([await ask(), await ask()]).toMatchObject([expected, expected]);
  expect(requests).toHaveLength(1);
});

test("a dead host stops its agent while another goes on", async () => {
  const [dead, live] = [await aProvider(sound), await aProvider(sound)];
  dead.close();
  const context = { signal: new AbortController().signal };
  const asks = [
    await aModel({ baseURL: dead.baseURL }, {}, context),
    await aModel({ baseURL: live.baseURL }, {}, context),
  ];
  expect(await Promise.all(asks.map((ask) => ask()))).toMatchObject([
    { outcome: "unavailable", fatal: true, message: expect.stringContaining("ECONNREFUSED") },
    { entries: creditOf(3000) },
  ]);
});

test("one refused request, from a provider that works, errors that call alone and keeps what it cost", async () => {
  const { observation } = await observe([calling(read), failing(400, { message: "Too long" })], {
    price: { input: 1, output: 0 },
  });
  expect(observation).toMatchObject({ outcome: "unavailable", usage: { costUsd: 0.001 } });
  expect(observation.fatal).toBeUndefined();
});

test.each([
  ["a provider that sends nothing", () => undefined],
  ["a body that stalls after its headers", (_, response) => void response.writeHead(200).write('{"choices"')],
  ["an error that stalls", (_, response) => void response.writeHead(400).write('{"error"')],
])("%s times out as an outage", async (_, stall) => {
  const { observation } = await observe(stall, {}, { timeoutMs: 50 });
  expect(observation).toMatchObject({ outcome: "unavailable", message: expect.stringContaining("within 50 ms") });
});

test("a reply of over 16 MB is an outage", async () => {
  const { observation } = await observe([saying("x".repeat(17 * 2 ** 20))]);
  expect(observation).toMatchObject({ outcome: "unavailable", message: expect.stringContaining("exceeded max size") });
});

test.each([
  ["a request", () => undefined],
  ["a long Retry-After", () => slowDown({ "retry-after": "100" })],
])("an abort interrupts %s", async (_, script) => {
  const { baseURL, requests } = await aProvider(script);
  const controller = new AbortController();
  const asked = (await aModel({ baseURL }, {}, { signal: controller.signal }))();
  await vi.waitUntil(() => requests.length > 0);
  await sleep(20);
  controller.abort("cancel");
  await expect(asked).rejects.toBe("cancel");
});

test("two agents of one provider slow down together to what it takes, and lose no call", async () => {
  const seen = { inFlight: 0, refused: 0 };
  const { baseURL } = await aProvider(async (body) => {
    if (seen.inFlight >= 4) return ++seen.refused && slowDown();
    seen.inFlight++;
    await sleep(10);
    seen.inFlight--;
    return sound(body);
  });
  const context = { signal: new AbortController().signal };
  const asks = [await aModel({ baseURL }, {}, context), await aModel({ baseURL }, { name: "other" }, context)];
  const observations = await Promise.all(asks.flatMap((ask) => Array.from({ length: 16 }, () => ask())));
  expect(observations.map(({ entries }) => entries)).toEqual(Array(32).fill(creditOf(3000)));
  // Retrying at full width would be refused about 28 times for every 4 answers: some 300 in all.
  expect(seen.refused).toBeLessThan(100);
});

test("a provider that throttles every request is given up on, however short a wait it asks for", async () => {
  const controller = new AbortController();
  // An aborted signal ends each pause at once.
  controller.abort();
  const throttle = new Throttle(controller.signal);
  let requests = 0;
  for (; !throttle.gaveUp && requests < 100; requests++) {
    await throttle.run(async (ticket) => throttle.throttled(ticket, 0));
  }
  expect([requests, throttle.gaveUp]).toEqual([9, expect.stringContaining("refused every request")]);
});
