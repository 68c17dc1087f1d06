import { expect, test } from "vitest";
import { aCall } from "../../support/agents.js";
import { folderWith } from "../../support/cli.js";
import { aProvider, failing, reply, saying } from "../openai/provider.js";
import asker from "./fixtures/asker.mjs";
import { anAgent, fixture, send } from "./proxied.js";

async function observe(script, handler = asker, settings = {}, modelProxy = {}) {
  const { baseURL, requests } = await aProvider(script);
  const ask = await anAgent({ function: handler, modelProxy: { baseURL, ...modelProxy }, ...settings });
  return { ...(await ask()), requests };
}
const throwing = (error) => async (request, context) => {
  await asker(request, context);
  throw error;
};

test.each([
  ["reports the error as its own", asker],
  ["throws", throwing(new TypeError("choices is undefined"))],
  ["swallows the error and credits nothing", async (...given) => (await asker(...given)) && { credit: 0 }],
])("an outage is errored when the agent %s", async (_, handler) => {
  expect(await observe([failing(503, { message: "Down" })], handler)).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining("503: Down"),
  });
});

test("a rate limit and a brief outage are waited out, and the agent never sees them", async () => {
  const script = [failing(429, "Slow down", { "retry-after-ms": "5" }), failing(500, "Oops"), saying("3000")];
  expect(await observe(script)).toMatchObject({ amounts: { credit: 3000 }, usage: { requests: 1 } });
});

test.each([
  ["a sound reply", saying("3000"), "crash"],
  ["a call that the provider couldn't read", failing(500, "error parsing tool call: raw='{'"), "bad-arguments"],
  ["a reply that was cut off", reply({ content: "30" }, "length"), "cut-off"],
  ["a filtered request", failing(400, { code: "content_filter", message: "No" }), "refusal"],
])("a throw after %s is not the provider's", async (_, answer, fault) => {
  expect(await observe([answer], throwing(new Error("Oops")))).toMatchObject({ outcome: "fault", fault });
});

test("a loop that never ends is stopped, whatever it then answers", async () => {
  const looping = async (...given) => {
    while (!(await asker(...given)).error);
    return { credit: 3000 };
  };
  const { fault, requests } = await observe([saying("3000")], looping, {}, { requestsMax: 5 });
  expect([fault, requests.length]).toEqual(["endless-loop", 5]);
});

test("a call that times out is the provider's if it stalled, and the agent's if that hung", async () => {
  const settings = { timeoutMs: 1000 };
  const hanging = async (...given) => (await asker(...given)) && new Promise(() => {});
  const [stalled, hung] = await Promise.all([
    observe(() => undefined, asker, settings),
    observe([saying("3000")], hanging, settings),
  ]);
  expect([stalled.outcome, hung.fault]).toEqual(["unavailable", "timeout"]);
});

test("an SDK that gives up on a silent provider is errored", async () => {
  const givingUp = new AbortController();
  const impatient = (_, { modelUrl }) => send(`${modelUrl}/chat/completions`, {}, { signal: givingUp.signal });
  expect(await observe(() => givingUp.abort(), impatient)).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining("stopped waiting"),
  });
});

async function recorded(settings, call) {
  let credit = 3001;
  const { baseURL, requests } = await aProvider(() => saying(String(credit++)));
  const modelProxy = { baseURL, price: { input: 1, output: 0 } };
  const directory = folderWith();
  const open = (mode, changed = settings) => anAgent({ ...changed, modelProxy }, { replies: { mode, directory } });
  return { observation: await (await open("record"))(call), replay: (changed) => open("replay", changed), requests };
}

test("a call that was made again after an exit pays for both tries, and replays the one that counted", async () => {
  const call = aCall("exits-on-odd");
  const { observation, replay } = await recorded({ module: fixture("asker.mjs") }, call);
  expect(observation).toMatchObject({ amounts: { credit: 3002 }, usage: { costUsd: 0.002 } });
  expect(await (await replay())(call)).toMatchObject({ amounts: { credit: 3002 }, transcript: observation.transcript });
});

test("a replay is no pass when the agent asks something else, or leaves the proxy out", async () => {
  const { replay, requests } = await recorded({ function: asker });
  const changed = async (_, { modelUrl }) => (await send(`${modelUrl}/chat/completions`)) && { credit: 3001 };
  expect([
    await (await replay({ function: changed }))(),
    await (await replay({ function: () => ({ credit: 3001 }) }))(),
  ]).toMatchObject([
    { outcome: "unavailable", message: expect.stringContaining("have changed") },
    { outcome: "unavailable", message: expect.stringContaining("may be paying"), fatal: true },
  ]);
  expect(requests).toHaveLength(1);
});

test("an agent that never used the proxy is not replayed", async () => {
  const { replay } = await recorded({ function: () => ({ credit: 3000 }) });
  await expect(replay()).rejects.toThrow("has no replies to replay");
});
