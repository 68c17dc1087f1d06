import OpenAI, { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import { jsonOrText } from "../../base/values.js";
import { retryAfterMsOf } from "../http/post.js";
import { hiding } from "../http/secrets.js";
import type { Exchange } from "./exchange.js";
import type { Wire } from "./wire.js";

export interface ClientOptions {
  baseURL: string;
  apiKey: string | undefined;
  timeoutMs: number;
  wire: Wire;
}

/** Sent to simulated models only, whose luck depends on it. */
export const LUCK_HEADER = "x-simulated-luck";
const FORWARDED_HEADERS = ["accept", "content-type", "user-agent", LUCK_HEADER];
/** Takes the wait that a provider asked for through the SDK, to the error that it throws. */
const WAIT_HEADER = "retry-after-ms";

/** Keeps an error's whole body, which the SDK drops unless it is shaped like OpenAI's own. */
class Sdk extends OpenAI {
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, { body: body ?? text }, text, headers);
  }
}

/** Sends one request through the official SDK, once. Whatever the provider or the network does is an `Exchange`. */
export function createClient({ baseURL, apiKey, timeoutMs, wire }: ClientOptions) {
  const hideKey = hiding(apiKey ? [apiKey] : [], "[key]");

  const sdk = new Sdk({
    baseURL,
    apiKey: "set-below",
    // The SDK's own retries would wait out an exhausted quota, and its log would write to standard output.
    maxRetries: 0,
    logLevel: "off",
    timeout: timeoutMs,
    // The SDK's timeout ends when this resolves, so reading the body here is what times out a stalled one.
    async fetch(url, init) {
      // Only these headers leave: the SDK adds others from OPENAI_* variables, whichever provider it is calling.
      const given = init?.headers as Headers;
      const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
      for (const name of FORWARDED_HEADERS) {
        const value = given.get(name);
        if (value) headers[name] = value;
      }
      const reply = await wire.post(String(url), headers, String(init?.body), init?.signal as AbortSignal);
      const waitMs = retryAfterMsOf(reply);
      const response = new Response(null, {
        status: reply.status,
        headers: waitMs === undefined ? {} : { [WAIT_HEADER]: `${waitMs}` },
      });
      // The text is already here, and streaming it through a body would add about a tenth to a request's CPU.
      return Object.assign(response, { text: async () => hideKey(reply.text) });
    },
  });

  async function exchange(path: string, body: unknown, headers?: Record<string, string>) {
    try {
      // With no content type passed on, the SDK returns text: servers mislabel both their JSON and their HTML.
      return { status: 200, body: jsonOrText((await sdk.post<string | null>(path, { body, headers })) ?? "") };
    } catch (error) {
      if (error instanceof APIConnectionTimeoutError) {
        return { status: 0, timedOut: true, body: `gave no whole reply within ${timeoutMs} ms ("timeoutMs")` };
      }
      if (error instanceof APIConnectionError) {
        const cause = error.cause as NodeJS.ErrnoException | undefined;
        return { status: 0, body: `could not be reached: ${cause?.message || cause?.code}` };
      }
      if (!(error instanceof APIError)) throw error;
      const wait = error.headers.get(WAIT_HEADER);
      return { status: error.status, body: error.error.body, retryAfterMs: wait ? Number(wait) : undefined };
    }
  }

  return async (...request: Parameters<typeof exchange>): Promise<Exchange> => {
    const startedMs = performance.now();
    return { ...(await exchange(...request)), latencyMs: performance.now() - startedMs };
  };
}
