import { expect, test } from "vitest";
import { aProvider } from "../openai/provider.js";
import { anAgent, send, streaming } from "./proxied.js";

async function observe(path, script, modelProxy = { price: { input: 1, output: 10 } }, body = {}) {
  const { baseURL, requests } = await aProvider(script);
  let heard = "";
  const ask = await anAgent({
    modelProxy: { baseURL, ...modelProxy },
    async function(_, { modelUrl }) {
      heard = await (await send(modelUrl + path, { stream: true, ...body })).text();
      return { credit: 0 };
    },
  });
  return { ...(await ask()), heard, requests };
}

const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }], usage: null });
const counted = { choices: [], usage: { prompt_tokens: 1000, completion_tokens: 100 } };
const hello = [chunk({ content: "Hel" }), chunk({ content: "lo" }, "stop")];
const started = (usage) => ({ type: "message_start", message: { content: [], usage } });

test("a stream is priced even if the agent asked for no count, and it then sees none", async () => {
  const { usage, heard, transcript } = await observe("/chat/completions", ({ stream_options }) =>
    streaming(...hello, ...(stream_options?.include_usage ? [counted] : []), "[DONE]"),
  );
  expect(usage.costUsd).toBe(0.002);
  expect(heard).toBe(streaming(...hello, "[DONE]").body);
  expect(transcript).toEqual([{ role: "assistant", content: "Hello" }]);
});

test("calls that are streamed side by side, or whole with no index, are kept apart", async () => {
  const piece = (call) => chunk({ tool_calls: [call] });
  const { transcript } = await observe("/chat/completions", [
    streaming(
      piece({ index: 0, id: "a", function: { name: "credit", arguments: '{"cents":' } }),
      piece({ index: 1, id: "b", function: { name: "charge", arguments: "" } }),
      piece({ index: 0, function: { arguments: "30}" } }),
      piece({ id: "", function: { name: "notify", arguments: "{}" } }),
      piece({ id: "", function: { name: "close", arguments: "{}" } }),
      "[DONE]",
    ),
  ]);
  expect(transcript[0].toolCalls.map((call) => call.name + call.arguments)).toEqual([
    'credit{"cents":30}',
    "charge{}",
    "notify{}",
    "close{}",
  ]);
});

test.each([
  ["/chat/completions", [hello[0]], "broke off"],
  ["/chat/completions", [hello[0], { error: { message: "Upstream died" } }], "Upstream died"],
  ["/chat/completions", [chunk({}, "insufficient_system_resource"), "[DONE]"], "insufficient_system_resource"],
  ["/responses", [{ type: "response.created", response: { output: [] } }], "broke off"],
  ["/responses", [{ type: "error", code: "server_error", message: "Try again" }], "Try again"],
  [
    "/responses",
    [{ type: "response.failed", response: { status: "failed", output: [], error: { message: "It failed" } } }],
    "It failed",
  ],
  ["/messages", [started()], "broke off"],
  ["/messages", [started(), { type: "error", error: { type: "api_error", message: "Internal" } }], "Internal"],
])("a stream from %s that ends as %j is an outage", async (path, events, words) => {
  expect(await observe(path, [streaming(...events)])).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining(words),
  });
});

test("Anthropic's cache is priced from the list, by the model that the request names", async () => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 1,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: 3000,
    cache_creation: { ephemeral_1h_input_tokens: 1000 },
  };
  const events = [
    started(usage),
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { input_tokens: null, output_tokens: 100 } },
    { type: "message_stop" },
  ];
  const model = "claude-sonnet-4-5";
  const observation = await observe("/messages", [streaming(...events)], { preset: "anthropic" }, { model });
  const microUsd = 1000 * 3 + 10_000 * 0.3 + 2000 * 3.75 + 1000 * 6 + 100 * 15;
  expect(observation.usage).toMatchObject({ inputTokens: 14_000, costUsd: expect.closeTo(microUsd / 1e6, 9) });
});
