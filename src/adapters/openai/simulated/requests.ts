import * as z from "zod";
import { jsonOrText } from "../../../base/values.js";
import type { SimulatedTurn } from "./script.js";

/** Why a real provider would answer 400. */
export class InvalidConversation extends Error {}

export type Conversation = Omit<SimulatedTurn, "luck">;

/** Stands for the reasoning or thought signature that real providers demand to be sent back. */
export const SIGNATURE = "simulated-signature";

type HistoryItem =
  | { kind: "system" | "user" | "assistant"; text: string }
  | { kind: "unsigned" }
  | { kind: "signature" }
  | { kind: "call"; id: string; name: string; arguments: string }
  | { kind: "result"; id: string; content: string };

const id = z.string().min(1);
const tool = z.object({ name: z.string().regex(/^[\w-]{1,64}$/), parameters: z.object({ type: z.literal("object") }) });
const isFunction = { type: z.literal("function") };

const written = z
  .strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string() })
  .transform(({ role, content }): HistoryItem[] => [{ kind: role, text: content }]);

const chatMessage = z.union([
  written,
  z
    .strictObject({ role: z.literal("tool"), tool_call_id: id, content: z.string() })
    .transform((message): HistoryItem[] => [{ kind: "result", id: message.tool_call_id, content: message.content }]),
  z
    .object({
      role: z.literal("assistant"),
      signature: z.string().optional(),
      tool_calls: z
        .array(z.object({ ...isFunction, id, function: z.object({ name: z.string(), arguments: z.string() }) }))
        .min(1),
    })
    .transform(({ signature, tool_calls }): HistoryItem[] => [
      signature === SIGNATURE ? { kind: "signature" } : { kind: "unsigned" },
      ...tool_calls.map((call): HistoryItem => ({ kind: "call", id: call.id, ...call.function })),
    ]),
]);

const responsesItem = z.union([
  written,
  z
    .object({ type: z.literal("reasoning"), encrypted_content: z.literal(SIGNATURE) })
    .transform((): HistoryItem[] => [{ kind: "signature" }]),
  z
    .object({ type: z.literal("function_call"), call_id: id, name: z.string(), arguments: z.string() })
    .transform((item): HistoryItem[] => [
      { kind: "call", id: item.call_id, name: item.name, arguments: item.arguments },
    ]),
  z
    .strictObject({ type: z.literal("function_call_output"), call_id: id, output: z.string() })
    .transform((item): HistoryItem[] => [{ kind: "result", id: item.call_id, content: item.output }]),
]);

const requests = {
  chat: z
    .object({ model: id, messages: z.array(chatMessage), tools: z.array(z.object({ ...isFunction, function: tool })) })
    .transform(({ model, messages, tools }) => ({ model, history: messages, tools: tools.map((one) => one.function) })),
  responses: z
    .object({ model: id, input: z.array(responsesItem), tools: z.array(tool.extend(isFunction)) })
    .transform(({ model, input, tools }) => ({ model, history: input, tools })),
};

/** Reads a request as strictly as a real provider does. */
export function readConversation(api: keyof typeof requests, body: unknown): Conversation {
  const { data, error } = requests[api].safeParse(body);
  if (error) throw new InvalidConversation(z.prettifyError(error));
  const conversation: Conversation = {
    model: data.model,
    prompt: "",
    tools: data.tools.map(({ name }) => name),
    calls: [],
    messages: [],
  };
  const unanswered = new Map<string, Extract<HistoryItem, { kind: "call" }>>();
  const requireAnswered = () => {
    if (unanswered.size > 0) throw new InvalidConversation(`No result for tool call ${[...unanswered.keys()]}.`);
  };

  let previous: HistoryItem["kind"] | undefined;
  for (const item of data.history.flat()) {
    if (item.kind === "call") {
      if (previous !== "signature" && previous !== "call") {
        throw new InvalidConversation(`Tool call ${item.id} was sent back without its signature.`);
      }
      if (unanswered.has(item.id)) throw new InvalidConversation(`Two tool calls have the id ${item.id}.`);
      unanswered.set(item.id, item);
    } else if (item.kind === "result") {
      const call = unanswered.get(item.id);
      if (!call) throw new InvalidConversation(`The result for ${item.id} answers no tool call.`);
      unanswered.delete(item.id);
      conversation.calls.push({
        name: call.name,
        arguments: jsonOrText(call.arguments),
        result: jsonOrText(item.content),
      });
    } else {
      requireAnswered();
      if (item.kind === "system") conversation.prompt = item.text;
      else if ("text" in item) conversation.messages.push({ role: item.kind, content: item.text });
    }
    previous = item.kind;
  }
  requireAnswered();
  if (previous === undefined) throw new InvalidConversation("The conversation is empty.");
  return conversation;
}
