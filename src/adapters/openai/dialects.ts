import * as z from "zod";
import { isRecord, jsonOrText } from "../../base/values.js";
import { type Api, BROKEN_OFF, type Exchange } from "./exchange.js";
import type { Endpoint } from "./settings.js";

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which may not be JSON. */
  arguments: string;
}

export interface Tokens {
  /** Includes what was read from the cache and what was written to it. */
  input: number;
  cachedInput: number;
  cacheWrite?: number;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  cacheWriteHour?: number;
  output: number;
}

/** The usual rule of thumb, for where no provider has counted. */
export const approximateTokens = (text: string) => Math.ceil(text.length / 4);

/** One reply of a model, whichever API carried it. */
export interface Turn {
  text: string;
  calls: ToolCall[];
  /** What the next request must repeat: providers refuse a conversation that has lost their reasoning or signatures. */
  echo: unknown[];
  ended?: "cut-off" | "refusal";
  tokens?: Tokens;
}

/** How one API spells a conversation. */
export interface Dialect {
  body(tools: ToolDefinition[], history: unknown[]): Record<string, unknown>;
  /** Undefined when the body is no reply of this API. `idFor` gives each call an id that can be answered. */
  read(body: unknown, idFor: (given: string) => string): Turn | undefined;
  toolResult(call: ToolCall, content: string): unknown;
}

export function dialectOf({ api, unechoed = [] }: Endpoint): Dialect {
  return api === "responses" ? responses : chat(unechoed);
}

/** The model's reply in an exchange, if it holds one. */
export function turnIn({ status, body }: Exchange, api: Api): Turn | undefined {
  if (status !== 200) return undefined;
  return api === "messages" ? readAnthropic(body) : (api === "chat" ? chat([]) : responses).read(body, String);
}

const text = z.string().nullish();
const count = z.number().nonnegative();
const cached = z.object({ cached_tokens: count.nullish(), cache_write_tokens: count.nullish() }).nullish();
const parts = z.array(z.looseObject({ type: text, text, refusal: text }));

/** Arguments arrive as a string, as an object, or not at all. */
const callArguments = z
  .unknown()
  .optional()
  .transform((given) => (typeof given === "string" ? given.trim() || "{}" : JSON.stringify(given ?? {})));

/** Some servers refuse a history that holds broken JSON, even their own. The tool's result says what was wrong. */
const echoable = (json: string) => (isRecord(jsonOrText(json)) ? json : "{}");

const textOf = (content: z.infer<typeof parts>) => content.map((part) => part.text ?? part.refusal ?? "").join("");

const chatCall = z.looseObject({ id: text, function: z.object({ name: text, arguments: callArguments }) });
const chatReply = z.object({
  choices: z.array(
    z.object({
      finish_reason: text,
      message: z.looseObject({
        content: z.union([text, parts]),
        refusal: text,
        tool_calls: z.array(chatCall).nullish(),
      }),
    }),
  ),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count.nullish(),
      prompt_tokens_details: cached,
    })
    .optional()
    .catch(undefined),
});

const chat = (unechoed: string[]): Dialect => ({
  body: (tools, messages) => ({ messages, tools: tools.map((tool) => ({ type: "function", function: tool })) }),
  toolResult: ({ id }, content) => ({ role: "tool", tool_call_id: id, content }),
  read(body, idFor) {
    const { choices: [choice] = [], usage } = chatReply.safeParse(body).data ?? {};
    if (!choice || BROKEN_OFF.includes(choice.finish_reason)) return undefined;
    const { message, finish_reason: finish } = choice;
    const calls: ToolCall[] = [];
    // Whether there are calls is never read from `finish_reason`, which servers leave empty or spell their own way.
    const toolCalls = (message.tool_calls ?? []).map((given) => {
      const call = { id: idFor(given.id ?? ""), name: given.function.name ?? "", arguments: given.function.arguments };
      calls.push(call);
      return {
        ...given,
        id: call.id,
        type: "function",
        function: { name: call.name, arguments: echoable(call.arguments) },
      };
    });
    const echo: Record<string, unknown> = { ...message, role: "assistant", tool_calls: toolCalls };
    for (const field of unechoed) delete echo[field];
    const refused = message.refusal || finish === "content_filter";
    return {
      text: (Array.isArray(message.content) ? textOf(message.content) : message.content) || message.refusal || "",
      calls,
      echo: [echo],
      ended: finish === "length" ? "cut-off" : refused ? "refusal" : undefined,
      tokens: usage && {
        input: usage.prompt_tokens,
        cachedInput: usage.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
        // Gemini bills its thinking as output, but counts it only in the total.
        output: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
      },
    };
  },
});

const responsesReply = z.object({
  status: text,
  incomplete_details: z.object({ reason: text }).nullish(),
  output: z.array(z.looseObject({ type: z.string(), call_id: text, name: text, content: parts.nullish() })),
  usage: z
    .object({ input_tokens: count, output_tokens: count, input_tokens_details: cached })
    .optional()
    .catch(undefined),
});

const responses: Dialect = {
  // Cases may describe real customers, so the provider is asked not to keep them.
  body: (tools, input) => ({
    input,
    tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })),
    store: false,
  }),
  toolResult: ({ id }, output) => ({ type: "function_call_output", call_id: id, output }),
  read(body, idFor) {
    const reply = responsesReply.safeParse(body).data;
    if (!reply || reply.status === "failed") return undefined;
    const { output, usage } = reply;
    const calls: ToolCall[] = [];
    const echo = output.map((item) => {
      if (item.type !== "function_call") return item;
      const call = {
        id: idFor(item.call_id ?? ""),
        name: item.name ?? "",
        arguments: callArguments.parse(item.arguments),
      };
      calls.push(call);
      return { ...item, call_id: call.id, arguments: echoable(call.arguments) };
    });
    const said = output.flatMap((item) => (item.type === "message" && item.content) || []);
    const refused =
      reply.incomplete_details?.reason === "content_filter" || said.some(({ type }) => type === "refusal");
    return {
      text: textOf(said),
      calls,
      echo,
      ended: refused ? "refusal" : reply.status === "incomplete" ? "cut-off" : undefined,
      tokens: usage && {
        input: usage.input_tokens,
        cachedInput: usage.input_tokens_details?.cached_tokens ?? 0,
        cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
        output: usage.output_tokens,
      },
    };
  },
};

const anthropicReply = z.object({
  stop_reason: text,
  content: z.array(z.object({ type: z.string(), text, id: text, name: text, input: callArguments })),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count.nullish(),
      cache_creation_input_tokens: count.nullish(),
      cache_creation: z.object({ ephemeral_1h_input_tokens: count.nullish() }).nullish(),
    })
    .optional()
    .catch(undefined),
});

/** Anthropic's Messages are only read: an agent with its own loop writes the requests. */
function readAnthropic(body: unknown): Turn | undefined {
  const reply = anthropicReply.safeParse(body).data;
  if (!reply) return undefined;
  const { content, stop_reason: stop, usage } = reply;
  const [cachedInput, cacheWrite] = [usage?.cache_read_input_tokens ?? 0, usage?.cache_creation_input_tokens ?? 0];
  return {
    text: textOf(content),
    calls: content
      .filter(({ type }) => type === "tool_use")
      .map(({ id, name, input }) => ({ id: id ?? "", name: name ?? "", arguments: input })),
    echo: [],
    ended: stop === "max_tokens" ? "cut-off" : stop === "refusal" ? "refusal" : undefined,
    tokens: usage && {
      // Unlike OpenAI, it leaves the cache's tokens out of the input.
      input: usage.input_tokens + cachedInput + cacheWrite,
      cachedInput,
      cacheWrite,
      cacheWriteHour: usage.cache_creation?.ephemeral_1h_input_tokens ?? 0,
      output: usage.output_tokens,
    },
  };
}
