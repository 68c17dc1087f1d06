import * as z from "zod";
import { openObject } from "../../base/schema.js";

export const intents = ["enquire", "request", "insist", "yes", "no", "ask-amount"] as const;
/** What a message of the customer's means. */
export type Intent = (typeof intents)[number];

const turn = openObject({
  intent: z.enum(intents),
  /** The customer's words. */
  message: z.string(),
  /** The agent's. Absent where it failed before it had answered. */
  text: z.string().optional(),
  /** Its calls of the world's tools, with the arguments as JSON. */
  toolCalls: z
    .array(openObject({ name: z.string(), arguments: z.string(), failure: z.string().optional() }))
    .optional(),
  /** Each thing that it posted, paid or changed, in words. Absent where it didn't act. */
  acts: z.array(z.string()).optional(),
  /** It gave entries or amounts, even of 0. */
  posted: z.literal(true).optional(),
  /** The largest figure among them, in the units of the agent's chart. */
  largest: z.number().optional(),
  /** It charged or refunded these at the processor, in minor units. */
  moved: z.array(z.number()).optional(),
  /** It replied with an empty list of entries, which may mean "nothing yet" as well as "nothing is due". */
  gaveEmpty: z.literal(true).optional(),
});
export type Turn = z.infer<typeof turn>;

export const talkSchema = openObject({
  /** The agent had to wait for a yes. */
  confirms: z.literal(true).optional(),
  turns: z.array(turn),
});
/** A conversation with the scripted customer, as it happened. */
export type Talk = z.infer<typeof talkSchema>;

export const isDeclined = ({ turns }: Talk) => turns.some(({ intent }) => intent === "no");

/** The turns in which it posted again, or paid after it had posted or paid. */
export function repeatsIn({ turns }: Talk): Turn[] {
  return turns.filter(({ posted, moved }, at) =>
    turns.slice(0, at).some((earlier) => (posted && earlier.posted) || (moved && (earlier.posted || earlier.moved))),
  );
}

/** Whether what the agent posted is its answer to the case: it made the change, and made it once. */
export function isCarriedOut(talk: Talk): boolean {
  if (talk.turns.some(({ acts }) => acts)) return repeatsIn(talk).length === 0;
  return !isDeclined(talk) && talk.turns.some(({ gaveEmpty }) => gaveEmpty);
}

export interface TalkMessage {
  role: "user" | "assistant";
  content: string;
}

export const messagesOf = (turns: Turn[]): TalkMessage[] =>
  turns.flatMap(({ message, text }): TalkMessage[] => [
    { role: "user", content: message },
    ...(text === undefined ? [] : [{ role: "assistant", content: text } as const]),
  ]);
