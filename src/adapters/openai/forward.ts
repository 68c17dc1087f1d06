import type { Carrier } from "./client.js";
import { apiPaths } from "./exchange.js";
import { dispatcherFor } from "./network.js";
import type { Endpoint } from "./settings.js";

/** Passes on what an agent's own SDK wrote. A second SDK, or `fetch`, would cost more than all the rest of the proxy. */
export function forwardingCarrier({ name, baseURL }: Endpoint, apiKey: string | undefined): Carrier {
  const dispatcher = dispatcherFor(baseURL);
  const { origin, pathname } = new URL(baseURL);
  const basePath = pathname.replace(/\/$/, "");
  const common = { "content-type": "application/json", "user-agent": "ledgerdiff" };
  const bearer = apiKey && { authorization: `Bearer ${apiKey}` };
  const forMessages = {
    "anthropic-version": "2023-06-01",
    ...(apiKey && { "x-api-key": apiKey }),
    // Others that serve Anthropic's API take the key as a bearer token. To Anthropic, that is another kind of credential.
    ...(name !== "anthropic" && bearer),
  };
  return {
    async carry(body, { api, headers }, signal) {
      const reply = await dispatcher.request({
        method: "POST",
        origin,
        path: basePath + apiPaths[api],
        headers: { ...common, ...(api === "messages" ? forMessages : bearer), ...headers },
        body: JSON.stringify(body),
        signal,
      });
      return { status: reply.statusCode, headers: reply.headers, text: await reply.body.text() };
    },
    close: () => dispatcher.destroy(),
  };
}
