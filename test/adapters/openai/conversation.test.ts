import { expect, test } from "vitest";
import { aCase } from "../../support/cases.js";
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
  toolCall,
} from "./provider.js";

const done = saying("Done.");

test("a model that reads and posts has answered, with its transcript, tokens and cost", async () => {
  const { observation, requests } = await observe(sound, { price: { input: 2, output: 10 } });
  expect(observation).toMatchObject({
    outcome: "answered",
    entries: creditOf(3000),
    usage: { requests: 3, inputTokens: 3000, outputTokens: 300, costUsd: expect.closeTo(0.009, 9) },
  });
  expect(observation.transcript.map(({ role }) => role).join(" ")).toBe(
    "system user assistant tool assistant tool assistant",
  );
  expect(JSON.parse(observation.transcript[3].content)).toMatchObject({
    operation: "cancel",
    plan: { unitAmount: 9000 },
  });
  expect(requests[0].url).toBe("/v1/chat/completions");
  expect(Object.keys(requests[0].body)).toEqual(["model", "messages", "tools"]);
});

test.each([
  ["no-tool-call", 'called no tool, and said "Done."', [done]],
  ["no-tool-call", "called get_subscription but posted nothing", [calling(read), done]],
  ["wrong-tool", 'no tool "refund"', [calling(toolCall("refund")), done]],
  ["wrong-tool", 'no tool "create_refund"', [calling(toolCall("create_refund", { amount: 3000 })), done]],
  ["bad-arguments", "not a JSON object", [calling(toolCall("post_entries", '{"entries": [')), done]],
  ["bad-arguments", "entries: Invalid input", [calling(toolCall("post_entries", { entries: "all" })), done]],
  [
    "bad-arguments",
    'has "amount"',
    [calling(toolCall("post_entries", { entries: [{ account: "cash", amount: 5 }] })), done],
  ],
  ["repeated-call", "debit unused_time_credit 3000", [calling(post()), calling(post(3000, "other")), done]],
  ["endless-loop", "after 12 replies", [calling(read)]],
  ["cut-off", "limit on output tokens", [reply({ tool_calls: [post()] }, "length")]],
  ["refusal", "I can't help", [reply({ content: null, refusal: "I can't help." })]],
  ["refusal", "filtered", [failing(400, { code: "content_filter", message: "Blocked" })]],
])("%s is the model's fault: %s", async (fault, words, script) => {
  const { observation } = await observe(script);
  expect(observation).toMatchObject({ outcome: "fault", fault, message: expect.stringContaining(words) });
  expect(observation.usage.requests).toBeGreaterThan(0);
});

test("a refund made twice is a fault even though the ledger is posted once", async () => {
  const refund = calling(toolCall("create_refund", { amount: 3000 }));
  const { observation } = await observe([refund, refund, calling(post()), done], {
    tools: ["create_refund", "post_entries"],
  });
  expect(observation).toMatchObject({
    fault: "repeated-call",
    message: expect.stringContaining("create_refund (3000)"),
  });
});

test("posting again under the same key credits the customer once, and is no fault", async () => {
  const { observation } = await observe([calling(post()), calling(post()), done]);
  expect(observation.entries).toEqual(creditOf(3000));
});

test("dollars for cents reach the ledger as they were posted, for the properties to name", async () => {
  expect((await observe([calling(post(29.99)), done])).observation.entries).toEqual(creditOf(29.99));
});

test("a model reads a case's metadata as it was written, however deep", async () => {
  const json = `{"__proto__":{"a":null},"deep":${"[".repeat(89)}${"]".repeat(89)}}`;
  const ask = await aModel({ baseURL: (await aProvider(sound)).baseURL });
  const { transcript } = await ask({ source: aCase({ metadata: JSON.parse(json) }) });
  expect(transcript[3].content).toContain(`"metadata":${json}`);
});

test("a model that looks and posts nothing when nothing is due has answered", async () => {
  const ask = await aModel({ baseURL: (await aProvider([calling(read), saying("Nothing is due.")])).baseURL });
  const lastDay = aCase({ effectiveAt: "2026-04-30T12:00:00Z" });
  expect(await ask({ source: lastDay })).toMatchObject({ outcome: "answered", entries: [] });
});

test("a slip that the model corrects counts against it, unless corrections are allowed", async () => {
  const script = [calling(toolCall("post_entries", "{oops")), calling(post()), done];
  const strict = await observe(script);
  expect(strict.observation).toMatchObject({
    fault: "bad-arguments",
    message: expect.stringContaining("correctionsMax"),
  });
  const [asked, told] = strict.requests[1].body.messages.slice(2);
  expect(asked.tool_calls[0].function.arguments).toBe("{}");
  expect(told.content).toContain("{oops is not a JSON object");
  expect((await observe(script, { correctionsMax: 1 })).observation.entries).toEqual(creditOf(3000));
});

test("a model that only slips is not paid to go on slipping", async () => {
  const { observation } = await observe([calling(toolCall("refund"))]);
  expect(observation).toMatchObject({ fault: "wrong-tool", usage: { requests: 2 } });
});

test("a call that the provider refuses on the model's behalf is the model's fault, not an outage", async () => {
  const refused = failing(400, { code: "tool_use_failed", message: "No such field", failed_generation: '{"x":1}' });
  const { observation } = await observe([refused, calling(post()), done]);
  expect(observation).toMatchObject({ outcome: "fault", fault: "bad-arguments" });
  expect(observation.transcript).toContainEqual({ role: "assistant", content: '{"x":1}' });
});

test("parallel calls with no id, no type, and object or missing arguments are each answered, in order", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const calls = [
    { id: "", function: { name: "get_subscription" }, extra_content },
    { id: "", function: { name: "post_entries", arguments: { entries: creditOf(3000) } } },
  ];
  const { observation, requests } = await observe([reply({ reasoning_content: "hm", tool_calls: calls }, ""), done]);
  expect(observation.entries).toEqual(creditOf(3000));
  const [echo, ...results] = requests[1].body.messages.slice(2);
  expect(echo).toMatchObject({ reasoning_content: "hm", tool_calls: [{ type: "function", extra_content }, {}] });
  expect(echo.tool_calls.map(({ id }) => id)).toEqual(["call00000", "call00001"]);
  expect(results.map(({ tool_call_id }) => tool_call_id)).toEqual(["call00000", "call00001"]);
});

test("Mistral is not sent the reasoning that it would refuse, and its text may come in parts", async () => {
  const parts = reply({
    content: [
      { type: "thinking", thinking: [] },
      { type: "text", text: "Posted." },
    ],
    tool_calls: null,
  });
  const { observation, requests } = await observe([reply({ reasoning_content: "hm", tool_calls: [post()] }), parts], {
    preset: "mistral",
  });
  expect(requests[1].body.messages[2]).not.toHaveProperty("reasoning_content");
  expect(observation.transcript.at(-1)).toEqual({ role: "assistant", content: "Posted." });
});

test("an unknown price, or a reply without usage, leaves the cost unknown", async () => {
  expect((await observe(sound)).observation.usage).toEqual({ requests: 3, inputTokens: 3000, outputTokens: 300 });
  const uncounted = reply({ content: "Done." }, "stop", { usage: null });
  const { observation } = await observe([calling(post()), uncounted], { price: { input: 1, output: 1 } });
  expect(observation.usage).not.toHaveProperty("costUsd");
});

test("a listed model is priced by the name in its reply, with cached input and hidden thinking", async () => {
  const usage = {
    prompt_tokens: 2000,
    completion_tokens: 100,
    total_tokens: 3000,
    prompt_tokens_details: { cached_tokens: 1000 },
  };
  const script = [reply({ content: "Done." }, "stop", { model: "gpt-4o-2024-08-06", usage })];
  const { observation } = await observe(script, { preset: "openai", model: "my-alias" });
  expect(observation.usage).toMatchObject({ outputTokens: 1000, costUsd: expect.closeTo(0.0025 + 0.00125 + 0.01, 9) });
});
