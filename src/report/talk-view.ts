import type { Talk } from "../world/talk/record.js";

export interface TalkLine {
  by: "Customer" | "Calls" | "Acts" | "Agent";
  text: string;
}

/** A conversation in the order in which it happened. An agent's calls and acts come before its reply. */
export function talkLines(talk: Talk | undefined): TalkLine[] {
  return (talk?.turns ?? []).flatMap(({ message, toolCalls = [], acts = [], text }): TalkLine[] => [
    { by: "Customer", text: message },
    ...(toolCalls.length > 0
      ? [
          {
            by: "Calls" as const,
            text: toolCalls.map(({ name, failure }) => (failure ? `${name} (failed)` : name)).join(", "),
          },
        ]
      : []),
    ...(acts.length > 0 ? [{ by: "Acts" as const, text: acts.join(", ") }] : []),
    ...(text === undefined ? [] : [{ by: "Agent" as const, text: text || "(nothing)" }]),
  ]);
}
