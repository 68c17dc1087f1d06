import OpenAI, { APIError, type ClientOptions } from "openai";
import type { Carrier } from "./client.js";
import type { Route } from "./exchange.js";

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

export function sdkCarrier(baseURL: string, apiKey: string | undefined, timeoutMs: number, via: Transport): Carrier {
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
  const create = (body: object, { api }: Route, options: OpenAI.RequestOptions) =>
    api === "responses"
      ? sdk.responses.create(body as OpenAI.Responses.ResponseCreateParamsNonStreaming, options)
      : sdk.chat.completions.create(body as OpenAI.ChatCompletionCreateParamsNonStreaming, options);

  return {
    async carry(body, route, signal) {
      try {
        const response = await create(body, route, { headers: route.headers, signal }).asResponse();
        return { status: 200, headers: {}, text: await response.text() };
      } catch (error) {
        if (!(error instanceof APIError && error.status)) throw error;
        return { status: error.status, headers: Object.fromEntries(error.headers), text: error.error };
      }
    },
    close: via.close,
  };
}
