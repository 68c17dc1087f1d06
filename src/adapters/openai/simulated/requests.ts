import * as z from "zod";
import { jsonOrText } from "../../../base/values.js";
import type { SimulatedTurn } from "./script.js";

/** Why a real provider would answer 400. */
export class InvalidConversation extends Error {}

export type Conversation = Omit<SimulatedTurn, "luck">;

/** Stands for the reasoning or thought signature that real providers demand to be sent back. */
export const SIGNATURE = "simulated-signature";

type Step =
  | { kind: "prompt" | "text"; text: string }
  | { kind: "signature" }
  | { kind: "call"; id: string; name: string; arguments: string }
  | { kind: "result"; id: string; content: string };

const id = z.string().min(1);
const tool = z.object({ name: z.string().regex(/^[\w-]{1,64}$/), parameters: z.object({ type: z.literal("object") }) });
const isFunction = { type: z.literal("function") };

const written = z
  .strictObject({ role: z.enum(["system", "user"]), content: z.string() })
  .transform(({ role, content }): Step[] => [{ kind: role === "system" ? "prompt" : "text", text: content }]);

const chatMessage = z.union([
  written,
  z
    .strictObject({ role: z.literal("tool"), tool_call_id: id, content: z.string() })
    .transform((message): Step[] => [{ kind: "result", id: message.tool_call_id, content: message.content }]),
  z
    .object({
      role: z.literal("assistant"),
      signature: z.string().optional(),
      tool_calls: z
        .array(z.object({ ...isFunction, id, function: z.object({ name: z.string(), arguments: z.string() }) }))
        .min(1),
    })
    .transform(({ signature, tool_calls }): Step[] => [
      signature === SIGNATURE ? { kind: "signature" } : { kind: "text", text: "" },
      ...tool_calls.map((call): Step => ({ kind: "call", id: call.id, ...call.function })),
    ]),
]);

const responsesItem = z.union([
  written,
  z
    .object({ type: z.literal("reasoning"), encrypted_content: z.literal(SIGNATURE) })
    .transform((): Step[] => [{ kind: "signature" }]),
  z
    .object({ type: z.literal("function_call"), call_id: id, name: z.string(), arguments: z.string() })
    .transform((item): Step[] => [{ kind: "call", id: item.call_id, name: item.name, arguments: item.arguments }]),
  z
    .strictObject({ type: z.literal("function_call_output"), call_id: id, output: z.string() })
    .transform((item): Step[] => [{ kind: "result", id: item.call_id, content: item.output }]),
]);

const requests = {
  chat: z
    .object({ model: id, messages: z.array(chatMessage), tools: z.array(z.object({ ...isFunction, function: tool })) })
    .transform(({ model, messages, tools }) => ({ model, steps: messages, tools: tools.map((one) => one.function) })),
  responses: z
    .object({ model: id, input: z.array(responsesItem), tools: z.array(tool.extend(isFunction)) })
    .transform(({ model, input, tools }) => ({ model, steps: input, tools })),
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
  };
  const unanswered = new Map<string, Extract<Step, { kind: "call" }>>();
  const requireAnswered = () => {
    if (unanswered.size > 0) throw new InvalidConversation(`No result for tool call ${[...unanswered.keys()]}.`);
  };

  let previous: Step["kind"] | undefined;
  for (const step of data.steps.flat()) {
    if (step.kind === "call") {
      if (previous !== "signature" && previous !== "call") {
        throw new InvalidConversation(`Tool call ${step.id} was sent back without its signature.`);
      }
      if (unanswered.has(step.id)) throw new InvalidConversation(`Two tool calls have the id ${step.id}.`);
      unanswered.set(step.id, step);
    } else if (step.kind === "result") {
      const call = unanswered.get(step.id);
      if (!call) throw new InvalidConversation(`The result for ${step.id} answers no tool call.`);
      unanswered.delete(step.id);
      conversation.calls.push({
        name: call.name,
        arguments: jsonOrText(call.arguments),
        result: jsonOrText(step.content),
      });
    } else {
      requireAnswered();
      if (step.kind === "prompt") conversation.prompt = step.text;
    }
    previous = step.kind;
  }
  requireAnswered();
  if (previous === undefined) throw new InvalidConversation("The conversation is empty.");
  return conversation;
}
