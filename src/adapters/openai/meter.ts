import type { Observation, TranscriptMessage } from "../../world/observation.js";
import type { Turn } from "./dialects.js";
import { type Exchange, excerpt, type Problem } from "./exchange.js";
import { ModelFailure } from "./failures.js";
import type { Pricer } from "./price.js";

/** What one call said and cost, over all of its conversations: under faults, a request may be delivered again. */
export class Meter {
  readonly transcript: TranscriptMessage[] = [];
  #requests = 0;
  #inputTokens = 0;
  #outputTokens = 0;
  #counted = false;
  #costUsd: number | undefined = 0;
  #latencyMs = 0;

  constructor(private readonly price: Pricer) {}

  /** `turn` is absent when the provider refused what the model wrote, for which it reports no tokens. */
  add({ body, latencyMs }: Exchange, turn: Turn | undefined, model?: string): void {
    this.#requests++;
    this.#latencyMs += latencyMs;
    if (!turn) return;
    const costUsd = turn.tokens && this.price(turn.tokens, body, model);
    this.#costUsd = costUsd === undefined || this.#costUsd === undefined ? undefined : this.#costUsd + costUsd;
    this.#counted ||= turn.tokens !== undefined;
    this.#inputTokens += turn.tokens?.input ?? 0;
    this.#outputTokens += turn.tokens?.output ?? 0;
  }

  /** Writes down a reply, and gives the failure with which it ended, if any. */
  said({ text, calls, ended }: Turn): ModelFailure | undefined {
    const toolCalls = calls.map((call) => ({ name: call.name, arguments: call.arguments }));
    this.transcript.push({ role: "assistant", ...(text && { content: text }), ...(calls.length > 0 && { toolCalls }) });
    if (ended === "refusal") return new ModelFailure("refusal", `The model refused: "${excerpt(text)}"`);
    return ended && new ModelFailure("cut-off", "The model's reply ran into its limit on output tokens.");
  }

  /** Some providers check what a model wrote themselves, and answer with an error in its place. */
  refused({ kind, message, generation }: Problem): ModelFailure {
    if (generation) this.transcript.push({ role: "assistant", content: generation });
    this.transcript.push({ role: "provider", content: message });
    return kind === "filtered"
      ? new ModelFailure("refusal", `The provider filtered the conversation: ${message}`)
      : new ModelFailure("bad-arguments", `The provider refused the model's tool call: ${message}.`);
  }

  /** Latency is the provider's time on the requests that it answered, without the waits that a rate limit imposed. */
  read(): Pick<Observation, "transcript" | "usage" | "latencyMs"> {
    if (this.#requests === 0) return { transcript: this.transcript };
    const usage = {
      requests: this.#requests,
      ...(this.#counted ? { inputTokens: this.#inputTokens, outputTokens: this.#outputTokens } : {}),
      ...(this.#costUsd === undefined ? {} : { costUsd: this.#costUsd }),
    };
    return { transcript: this.transcript, usage, latencyMs: Math.round(this.#latencyMs * 10) / 10 };
  }
}
