import { createHash } from "node:crypto";
import { getResponse, HttpResponse, http } from "msw";
import { intents } from "../../../world/talk/record.js";
import { approximateTokens, type ToolCall } from "../dialects.js";
import type { Transport } from "../sdk.js";
import { InvalidConversation, readConversation, SIGNATURE } from "./requests.js";
import { INTENT_HEADER, LUCK_HEADER, type SimulatedModel } from "./script.js";

interface Said {
  text: string | null;
  calls: ToolCall[];
  inputTokens: number;
  outputTokens: number;
}

const replies = {
  chat: ({ text, calls, inputTokens, outputTokens }: Said) => ({
    object: "chat.completion",
    choices: [
      {
        index: 0,
        finish_reason: calls.length > 0 ? "tool_calls" : "stop",
        message: {
          role: "assistant",
          content: text,
          signature: SIGNATURE,
          tool_calls: calls.map(({ id, ...called }) => ({ id, type: "function", function: called })),
        },
      },
    ],
    usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens },
  }),
  responses: ({ text, calls, inputTokens, outputTokens }: Said) => ({
    object: "response",
    status: "completed",
    output: [
      { type: "reasoning", summary: [], encrypted_content: SIGNATURE },
      ...calls.map(({ id, ...called }) => ({ type: "function_call", call_id: id, ...called })),
      ...(text === null ? [] : [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }]),
    ],
    usage: { input_tokens: inputTokens, output_tokens: outputTokens },
  }),
};

function answer(api: keyof typeof replies, script: SimulatedModel, body: string, headers: Headers): Response {
  const luckSeed = headers.get(LUCK_HEADER) ?? "";
  const intent = intents.find((one) => one === headers.get(INTENT_HEADER));
  try {
    const conversation = readConversation(api, JSON.parse(body));
    const luck = (label: string) =>
      createHash("sha256").update(`${conversation.model} ${luckSeed} ${label}`).digest().readUInt32BE() / 2 ** 32;
    const reply = script({ ...conversation, intent, luck });
    const calls = (typeof reply === "string" ? [] : reply).map(({ name, arguments: given = {} }, index) => ({
      id: `call_${conversation.calls.length + index}`,
      name,
      arguments: typeof given === "string" ? given : JSON.stringify(given),
    }));
    const tokens = { inputTokens: approximateTokens(body), outputTokens: approximateTokens(JSON.stringify(reply)) };
    const said = { text: typeof reply === "string" ? reply : null, calls, ...tokens };
    return HttpResponse.json({ model: conversation.model, ...replies[api](said) });
  } catch (error) {
    const message = error instanceof InvalidConversation ? error.message : `The simulated model failed: ${error}`;
    return HttpResponse.json({ error: { type: "invalid_request_error", message } }, { status: 400 });
  }
}

/** Serves a script as a provider would. msw's handlers are asked directly, so other agents' requests are left alone. */
export function simulatedTransport(script: SimulatedModel): Transport {
  const handle = (path: string, api: keyof typeof replies) =>
    http.post(path, async ({ request }) => answer(api, script, await request.text(), request.headers));
  const handlers = [handle("*/chat/completions", "chat"), handle("*/responses", "responses")];
  const fetch: typeof globalThis.fetch = async (url, init) =>
    (await getResponse(handlers, new Request(url, init))) ?? new Response(null, { status: 404 });
  return { options: { fetch }, close: async () => {} };
}
