import { createParser } from "eventsource-parser";
import { isRecord, jsonOrText } from "../../base/values.js";
import type { Api, Exchange } from "./exchange.js";

type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);
const joined = (parts: unknown[]) => parts.filter((part) => typeof part === "string").join("");

/** Each gives the reply that the same request would have had unstreamed, or nothing if its last event never came. */
const addUp: Record<Api, (events: Fields[], isDone: boolean) => Fields | undefined> = {
  responses: (events) =>
    events.findLast(({ type }) => /^response\.(completed|incomplete|failed)$/.test(String(type)))?.response as Fields,

  chat(events, isDone) {
    const choices = events.flatMap((event) => listOf(event.choices).filter(({ index }) => !index));
    const finish_reason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
    if (choices.length === 0 || !(finish_reason || isDone)) return undefined;
    const deltas = choices.map(({ delta }) => fieldsOf(delta));
    const calls: { index: unknown; id: unknown; function: { name: unknown; arguments: string } }[] = [];
    for (const { index, id, function: piece } of deltas.flatMap((delta) => listOf(delta.tool_calls))) {
      const { name, arguments: more } = fieldsOf(piece);
      // Gemini sends each call whole, and all of them under one index or none.
      const begun = calls.findLast((call) => call.index === index && (id ? id === call.id : !name));
      if (begun) begun.function.arguments += joined([more]);
      else calls.push({ index, id, function: { name, arguments: joined([more]) } });
    }
    const said = (field: string) => joined(deltas.map((delta) => delta[field]));
    const message = { content: said("content"), refusal: said("refusal"), tool_calls: calls };
    const last = (field: string) => events.findLast((event) => event[field])?.[field];
    return { model: last("model"), choices: [{ finish_reason, message }], usage: last("usage") };
  },

  messages(events) {
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
    if (ofType("message_stop").length === 0) return undefined;
    const content = ofType("content_block_start").map(({ index, content_block }) => {
      const block = fieldsOf(content_block);
      const deltas = ofType("content_block_delta")
        .filter((one) => one.index === index)
        .map(({ delta }) => fieldsOf(delta));
      const text = joined([block.text, ...deltas.map((delta) => delta.text)]);
      return { ...block, text, input: joined(deltas.map((delta) => delta.partial_json)) || block.input };
    });
    const start = fieldsOf(ofType("message_start")[0]?.message);
    const end = fieldsOf(ofType("message_delta").at(-1));
    // The closing counts are totals, and null where they have not changed.
    const counts = Object.entries(fieldsOf(end.usage)).filter(([, count]) => count !== null);
    const usage = { ...fieldsOf(start.usage), ...Object.fromEntries(counts) };
    return { ...start, ...fieldsOf(end.delta), content, usage };
  },
};

/** Reads a whole reply of server-sent events. Undefined for any other text. */
export function readStream(api: Api, stream: string): Omit<Exchange, "latencyMs"> | undefined {
  if (!/^\s*(data|event|id|retry)?:/.test(stream)) return undefined;
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${stream}\n\n`);
  const events = listOf(data.map((text) => jsonOrText(text)));
  const failure = events.find((event) => event.error || event.type === "error");
  const body = failure ? { error: failure.error ?? failure } : addUp[api](events, data.includes("[DONE]"));
  return body ? { status: 200, body, stream } : { status: 0, body: "broke off its stream before the reply was whole" };
}
