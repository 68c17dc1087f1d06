import { asJson, isRecord, show } from "../base/values.js";
import type { TranscriptMessage } from "../world/observation.js";

type Fields = Record<string, unknown>;

/** As Vercel's AI SDK, Anthropic, OpenAI's Responses and its Agents SDK name them. */
const CALLS: unknown[] = ["tool-call", "tool_use", "function_call"];
const RESULTS: unknown[] = ["tool-result", "tool_result", "function_call_output", "function_call_result"];
const THOUGHTS: unknown[] = ["reasoning", "thinking", "redacted_thinking"];
/** LangChain's messages have a type in place of a role. */
const ROLE_OF_TYPE = new Map<unknown, string>([
  ["human", "user"],
  ["ai", "assistant"],
  ["system", "system"],
  ["tool", "tool"],
]);

/** Reads a history of messages, as any of the common APIs and frameworks keeps it. What it doesn't know is kept as JSON. */
export function readTranscript(history: unknown[]): TranscriptMessage[] {
  return Array.from(history).flatMap(readItem);
}

function readItem(given: unknown): TranscriptMessage[] {
  if (!isRecord(given)) return [{ role: "agent", content: asText(given) }];
  if (THOUGHTS.includes(given.type)) return [];
  if (CALLS.includes(given.type)) return [{ role: "assistant", toolCalls: [readCall(given)] }];
  if (RESULTS.includes(given.type)) return [readResult(given)];
  const role = typeof given.role === "string" ? given.role : ROLE_OF_TYPE.get(given.type);
  if (role === undefined) return [{ role: "agent", content: asText(given) }];

  const { content } = given;
  const parts = isParts(content) ? content : [];
  const results = parts.filter(({ type }) => RESULTS.includes(type)).map(readResult);
  const said = parts.filter(({ type }) => ![...CALLS, ...RESULTS, ...THOUGHTS].includes(type));
  const listed = given.toolCalls ?? given.tool_calls;
  // LangChain lists again the calls that are among the parts.
  const calls = Array.isArray(listed) ? listed.filter(isRecord) : parts.filter(({ type }) => CALLS.includes(type));

  const message: TranscriptMessage = { role };
  if (parts.length > 0 ? said.length > 0 : content !== undefined && content !== null)
    message.content = textOf(parts.length > 0 ? said : content);
  if (calls.length > 0) message.toolCalls = calls.map(readCall);
  return results.length > 0 && said.length + calls.length === 0 ? results : [...results, message];
}

const isParts = (content: unknown): content is Fields[] =>
  Array.isArray(content) && content.every((part) => isRecord(part) && typeof part.type === "string");

function readCall(call: Fields) {
  const called = isRecord(call.function) ? call.function : call;
  return {
    name: asText(called.name ?? called.toolName),
    arguments: asText(called.arguments ?? called.input ?? called.args),
  };
}

function readResult(part: Fields): TranscriptMessage {
  const output = part.output ?? part.result ?? part.content;
  const isWrapped = isRecord(output) && typeof output.type === "string";
  return { role: "tool", content: textOf(isWrapped ? (output.value ?? output.text ?? output) : output) };
}

function textOf(content: unknown): string {
  if (!isParts(content) || content.length === 0) return asText(content);
  return content.map((part) => asText(part.text ?? part.refusal ?? part)).join("\n");
}

function asText(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(asJson(value)) ?? "");
  } catch {
    // A framework's message may hold a cycle, which says nothing against the ledger beside it.
    return show(value);
  }
}
