import type { Tokens } from "./dialects.js";
import { endpointOf, type Price, type ProviderSettings } from "./settings.js";

/**
 * US dollars for one request, or undefined when the price is unknown. `reply` is the provider's whole body, and `asked`
 * the model that the request named.
 */
export type Pricer = (tokens: Tokens, reply?: unknown, asked?: string) => number | undefined;

export function costAt(price: Price, { input, cachedInput, cacheWrite = 0, output }: Tokens): number {
  const cacheUsd = cachedInput * (price.cachedInput ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (Math.max(0, input - cachedInput - cacheWrite) * price.input + cacheUsd + output * price.output) / 1e6;
}

export async function loadPricer(settings: ProviderSettings): Promise<Pricer> {
  const { price } = settings;
  if (price) return (tokens) => costAt(price, tokens);
  // The same model costs different amounts at different hosts, so a name alone is never priced.
  const providerId = endpointOf(settings).priceList;
  if (!providerId) return () => undefined;

  const { calcPrice } = await import("@pydantic/genai-prices");
  return ({ input, cachedInput, cacheWrite = 0, cacheWriteHour = 0, output }, reply, asked = settings.model) => {
    const { model: served, usage } = (reply ?? {}) as { model?: unknown; usage?: { cost?: unknown } };
    if (providerId === "openrouter" && typeof usage?.cost === "number") return usage.cost;
    // The price list refuses parts that add up to more than their whole.
    const read = Math.min(cachedInput, input);
    const written = Math.min(cacheWrite, input - read);
    const tokens = {
      input_tokens: input,
      cache_read_tokens: read,
      cache_write_tokens: written,
      ...(cacheWriteHour > 0 && { cache_write_1h_tokens: Math.min(cacheWriteHour, written) }),
      output_tokens: output,
    };
    const listed = (model: unknown) => (typeof model === "string" ? calcPrice(tokens, model, { providerId }) : null);
    // The reply names the model behind an alias or an Azure deployment.
    return (listed(served) ?? listed(asked))?.total_price;
  };
}
