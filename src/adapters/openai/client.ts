import OpenAI, { APIError, type ClientOptions } from "openai";
import { jsonOrText } from "../../base/values.js";
import { retryAfterMsOf } from "../http/post.js";
import { hiding } from "../http/secrets.js";
import { apiPaths, type Exchange, type Route } from "./exchange.js";
import type { Endpoint } from "./settings.js";
import { readStream } from "./streams.js";

/** What carries the SDK's requests: the network, or a simulated model. */
export interface Transport {
  options: Pick<ClientOptions, "fetch" | "fetchOptions">;
  /** Also ends the requests in flight. */
  close(): Promise<void>;
}

/** The SDK, for a provider that may not be OpenAI. */
class CompatibleClient extends OpenAI {
  constructor({ apiKey, ...options }: ClientOptions) {
    super({ ...options, apiKey: apiKey ?? "unused", organization: null, project: null });
    // This drops OPENAI_CUSTOM_HEADERS, which no option turns off.
    this._options.defaultHeaders = apiKey ? {} : { Authorization: null };
  }

  /** The SDK keeps only a body's `error` field, which Gemini, Mistral and vLLM don't have. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return super.makeStatusError(status, { error: text ?? JSON.stringify(body) }, text, headers);
  }
}

/** Returns a function that sends one request, once. Whatever the provider or the network does is an `Exchange`. */
export function createClient(endpoint: Endpoint, apiKey: string | undefined, timeoutMs: number, via: Transport) {
  const { baseURL } = endpoint;
  const hideKey = hiding(apiKey ? [apiKey] : [], "[key]");
  // The SDK's retries would wait out an exhausted quota, could not be interrupted, and would not slow the other
  // requests down. Its log would write to standard output.
  const sdk = new CompatibleClient({
    ...via.options,
    baseURL,
    apiKey,
    timeout: timeoutMs,
    maxRetries: 0,
    logLevel: "off",
  });
  // Others that serve Anthropic's API take the key as a bearer token. To Anthropic, that is another kind of credential.
  const anthropicHeaders = {
    "anthropic-version": "2023-06-01",
    "x-api-key": apiKey,
    ...(endpoint.name === "anthropic" && { Authorization: null }),
  };

  function failed(error: unknown): Omit<Exchange, "latencyMs"> {
    if (!(error instanceof APIError && error.status)) return { status: 0, body: `could not be reached: ${why(error)}` };
    const retryAfterMs = retryAfterMsOf(Object.fromEntries(error.headers));
    return { status: error.status, body: jsonOrText(hideKey(error.error)), retryAfterMs };
  }

  return async (body: object, { api, headers }: Route): Promise<Exchange> => {
    const startedMs = performance.now();
    // The SDK's timeout ends when the headers arrive, and a body can stall too.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    // The reply is taken as text: it is recorded as it came, and servers mislabel both their JSON and their HTML.
    const outcome = await sdk
      .post(apiPaths[api], {
        body,
        headers: api === "messages" ? { ...anthropicHeaders, ...headers } : headers,
        signal: deadline.signal,
      })
      .asResponse()
      .then(async (response) => {
        const text = hideKey(await response.text());
        return readStream(api, text) ?? { status: 200, body: jsonOrText(text) };
      })
      .catch((error) =>
        deadline.signal.aborted
          ? { status: 0, timedOut: true, body: `gave no whole reply within ${timeoutMs} ms ("timeoutMs")` }
          : failed(error),
      );
    clearTimeout(timer);
    return { ...outcome, latencyMs: performance.now() - startedMs };
  };
}

/** The SDK and `fetch` each wrap the error that says what happened. */
function why(error: unknown): string | undefined {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? why(cause) : message || code;
}
