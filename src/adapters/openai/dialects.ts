import * as z from "zod";
import { isRecord, jsonOrText } from "../../base/values.js";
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
  /** Includes `cachedInput`. */
  input: number;
  cachedInput: number;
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

const text = z.string().nullish();
const count = z.number().nonnegative();
const cached = z.object({ cached_tokens: count.nullish() }).nullish();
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
    if (!choice || choice.finish_reason === "error") return undefined;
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
        output: usage.output_tokens,
      },
    };
  },
};
