import { jsonOrText } from "../../base/values.js";
import { type HttpReply, retryAfterMsOf } from "../http/post.js";
import { hiding } from "../http/secrets.js";
import type { Exchange, Route } from "./exchange.js";
import { readStream } from "./streams.js";

/** What takes a request to the provider: OpenAI's SDK for our own loop, and plain HTTP for an agent's. */
export interface Carrier {
  /** Rejects when no whole reply came. It is text, since servers mislabel both their JSON and their HTML. */
  carry(body: object, route: Route, signal: AbortSignal): Promise<HttpReply>;
  /** Also ends the requests in flight. */
  close(): Promise<void>;
}

/** Returns a function that sends one request, once. Whatever the provider or the network does is an `Exchange`. */
export function createClient({ carry }: Carrier, apiKey: string | undefined, timeoutMs: number) {
  const hideKey = hiding(apiKey ? [apiKey] : [], "[key]");

  function read({ status, headers, text: given }: HttpReply, { api }: Route): Omit<Exchange, "latencyMs"> {
    const text = hideKey(given);
    if (status >= 300) return { status, body: jsonOrText(text), retryAfterMs: retryAfterMsOf(headers) };
    return readStream(api, text) ?? { status: 200, body: jsonOrText(text) };
  }

  return async (body: object, route: Route): Promise<Exchange> => {
    const startedMs = performance.now();
    // The SDK's timeout ends when the headers arrive, and a body can stall too.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    const carried = await carry(body, route, deadline.signal).then(
      (reply) => read(reply, route),
      (error) => ({ status: 0, body: hideKey(`could not be reached: ${why(error)}`) }),
    );
    const outcome = deadline.signal.aborted
      ? { status: 0, timedOut: true, body: `gave no whole reply within ${timeoutMs} ms ("timeoutMs")` }
      : carried;
    clearTimeout(timer);
    return { ...outcome, latencyMs: performance.now() - startedMs };
  };
}

/** The SDK and `fetch` each wrap the error that says what happened. */
function why(error: unknown): string | undefined {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? why(cause) : message || code;
}
