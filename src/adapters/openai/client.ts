import OpenAI, { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import { type Exchange, jsonOrText } from "./exchange.js";
import type { RawReply, Wire } from "./http.js";

export interface ClientOptions {
  baseURL: string;
  apiKey: string | undefined;
  timeoutMs: number;
  wire: Wire;
}

/** A shorter one is a placeholder such as "none", and hiding it would garble replies. */
const SECRET_LENGTH_MIN = 8;

/** Keeps an error's whole body, which the SDK drops unless it is shaped like OpenAI's own. */
class Sdk extends OpenAI {
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return new APIError(status, { body: body ?? text }, text, headers);
  }
}

/** Sends one request through the official SDK, once. Whatever the provider or the network does is an `Exchange`. */
export function createClient({ baseURL, apiKey, timeoutMs, wire }: ClientOptions) {
  const hideKey = (text: string) =>
    apiKey && apiKey.length >= SECRET_LENGTH_MIN ? text.replaceAll(apiKey, "[key]") : text;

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
      const response = new Response(null, { status: reply.status, headers: retryHeaders(reply.headers) });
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
      return { status: error.status, body: error.error.body, retryAfterMs: retryAfterMs(error.headers) };
    }
  }

  return async (...request: Parameters<typeof exchange>): Promise<Exchange> => {
    const startedMs = performance.now();
    return { ...(await exchange(...request)), latencyMs: performance.now() - startedMs };
  };
}

/** Sent to simulated models only, whose luck depends on it. */
export const LUCK_HEADER = "x-simulated-luck";
const FORWARDED_HEADERS = ["accept", "content-type", "user-agent", LUCK_HEADER];

function retryHeaders(headers: RawReply["headers"]): [string, string][] {
  return ["retry-after", "retry-after-ms"].flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : []));
}

function retryAfterMs(headers: Headers): number | undefined {
  const [ms, after] = [headers.get("retry-after-ms") ?? "none", headers.get("retry-after") ?? "none"];
  return [Number(ms), Number(after) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
}
