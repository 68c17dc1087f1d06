import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { isRecord, jsonOrText } from "../../base/values.js";
import { readBody, serveOnLoopback } from "../http/loopback.js";
import { REPLY_BYTES_MAX } from "../http/post.js";
import { type Api, apiPaths, excerpt, type Route } from "../openai/exchange.js";

export interface Served {
  status: number;
  text: string;
  isStream?: boolean;
}

/** Answers the requests to one address. */
export interface Tenant {
  /** `delivered` says whether the agent was still listening when the reply was sent. */
  ask(body: Record<string, unknown>, route: Route, delivered: Promise<boolean>): Promise<Served>;
  /** For a request that is for none of the APIs. */
  refuse(why: string): Served;
}

/** Only these say something about the request. The agent's own credentials, cookies and tracing stay here. */
const HEADERS_PASSED = ["anthropic-version", "anthropic-beta", "openai-beta"];

const apiAt = new Map(Object.entries(apiPaths).map(([api, path]) => [path, api as Api]));

/** An error as the SDKs of both vendors read it. None of them repeats a request after a 424. */
export const errorReply = (message: string, status = 424): Served => ({
  status,
  text: JSON.stringify({ type: "error", error: { type: "ledgerdiff_proxy", message } }),
});

/** Serves each tenant on loopback, at an address that can't be guessed, until it is revoked. */
export async function startProxyServer() {
  const tenants = new Map<string, Tenant>();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<Served> {
    // Anthropic's own SDK puts "/v1" after its base URL, and others expect it to be there already.
    const [, secret = "", path = ""] = /^\/([^/?]+)(?:\/v1)?([^?]*)/.exec(request.url ?? "") ?? [];
    const delivered = new Promise<boolean>((settle) => response.on("close", () => settle(response.writableEnded)));
    const text = await readBody(request, REPLY_BYTES_MAX);
    const tenant = tenants.get(secret);
    if (!tenant) return errorReply("This address is not in use. Each call has its own, in context.modelUrl.", 404);
    const api = request.method === "POST" ? apiAt.get(path) : undefined;
    if (!api) {
      const paths = [...apiAt.keys()].join(", ");
      return tenant.refuse(`The model proxy got ${request.method} ${excerpt(path)}. It takes only a POST to ${paths}.`);
    }
    const body = text && jsonOrText(text);
    if (!isRecord(body))
      return tenant.refuse(`The model proxy takes a JSON object of at most ${REPLY_BYTES_MAX} bytes, uncompressed.`);
    return tenant.ask(body, { api, headers: passedOn(request.headers) }, delivered);
  }

  const { server, origin } = await serveOnLoopback((request, response) =>
    serve(request, response).then(
      ({ status, text, isStream }) => {
        response.statusCode = status;
        response.setHeader("content-type", isStream ? "text/event-stream" : "application/json").end(text);
      },
      // The agent hung up while it was sending.
      () => response.destroy(),
    ),
  );

  return {
    lease(tenant: Tenant): { modelUrl: string; revoke(): void } {
      const secret = randomUUID();
      tenants.set(secret, tenant);
      return { modelUrl: `${origin}/${secret}`, revoke: () => void tenants.delete(secret) };
    },
    close: () => server.close().closeAllConnections(),
  };
}

const passedOn = (headers: IncomingHttpHeaders) =>
  Object.fromEntries(HEADERS_PASSED.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));
