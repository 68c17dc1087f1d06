import type { Intent, TalkMessage } from "../../../world/talk/record.js";

/** All that a simulated model knows when it is asked for its next reply. */
export interface SimulatedTurn {
  /** The `model` of the settings, so that one module can play several. */
  model: string;
  prompt: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The calls that it has made so far, oldest first, with what each returned. */
  calls: { name: string; arguments: unknown; result: unknown }[];
  /** What it has been asked and has said so far. */
  messages: TalkMessage[];
  /** In a conversation: what the customer's last message means. */
  intent?: Intent | undefined;
  /** From 0 up to 1. It is fixed for one label throughout a call, and the same whenever the run is repeated. */
  luck(label: string): number;
}

/** Text ends its turn. `arguments` given as a string are sent as they are, even if they aren't JSON. */
export type SimulatedReply = string | { name: string; arguments?: unknown }[];

/** The default export of a `simulated` module. */
export type SimulatedModel = (turn: SimulatedTurn) => SimulatedReply;

/** Sent to simulated models only, whose luck depends on it. */
export const LUCK_HEADER = "x-simulated-luck";
export const INTENT_HEADER = "x-simulated-intent";

/** Kept beside the body of a request, and not in it, since a real model must learn it from the words. */
export const intentOfRequest = new WeakMap<object, Intent | undefined>();

export function intentHeaderFor(body: object): Record<string, string> {
  const intent = intentOfRequest.get(body);
  return intent ? { [INTENT_HEADER]: intent } : {};
}
