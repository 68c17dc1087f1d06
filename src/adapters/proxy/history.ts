import type { TranscriptMessage } from "../../world/observation.js";
import { readTranscript } from "../transcript.js";

const isInstruction = ({ role }: TranscriptMessage) => role === "system" || role === "developer";

/** What a request to any of the APIs adds to the transcript. Each repeats the talk so far, up to the model's last reply. */
export function newMessagesIn(body: Record<string, unknown>, transcript: TranscriptMessage[]): TranscriptMessage[] {
  const instructions = body.system ?? body.instructions;
  const history = body.messages ?? body.input;
  const items = Array.isArray(history) ? history : [{ role: "user", content: history }];
  // A reference stands for a reply that the provider has stored.
  const messages = readTranscript([
    ...(instructions ? [{ role: "system", content: instructions }] : []),
    ...items.map((item) => (item?.type === "item_reference" ? { role: "assistant" } : item)),
  ]);
  if (transcript.length === 0) return messages;
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const isKnown = ({ content }: TranscriptMessage) => transcript.some((one) => one.content === content);
  return messages.filter((message, index) => (isInstruction(message) ? !isKnown(message) : index > lastReply));
}
