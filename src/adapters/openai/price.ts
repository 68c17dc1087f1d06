import type { Tokens } from "./dialects.js";
import { endpointOf, type OpenaiSettings } from "./settings.js";

/** US dollars for one request, or undefined when the price is unknown. `reply` is the provider's whole body. */
export type Pricer = (tokens: Tokens, reply?: unknown) => number | undefined;

export async function loadPricer(settings: OpenaiSettings): Promise<Pricer> {
  const { price, model } = settings;
  if (price) {
    return ({ input, cachedInput, output }) =>
      ((input - cachedInput) * price.input + cachedInput * (price.cachedInput ?? price.input) + output * price.output) /
      1e6;
  }
  // The same model costs different amounts at different hosts, so a name alone is never priced.
  const providerId = endpointOf(settings).priceList;
  if (!providerId) return () => undefined;

  const { calcPrice } = await import("@pydantic/genai-prices");
  return ({ input, cachedInput, output }, reply) => {
    const { model: served, usage } = (reply ?? {}) as { model?: unknown; usage?: { cost?: unknown } };
    if (providerId === "openrouter" && typeof usage?.cost === "number") return usage.cost;
    const tokens = { input_tokens: input, cache_read_tokens: Math.min(cachedInput, input), output_tokens: output };
    // The reply names the model behind an alias or an Azure deployment.
    const listed = typeof served === "string" ? calcPrice(tokens, served, { providerId }) : null;
    return (listed ?? calcPrice(tokens, model, { providerId }))?.total_price;
  };
}
