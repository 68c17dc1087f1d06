import { once } from "node:events";
import { getRequestListener } from "@hono/node-server";
import { serveOnLoopback } from "../../../adapters/http/loopback.js";
import { UsageError } from "../../../base/usage-error.js";
import { ApiError } from "./api-error.js";

const BODY_BYTES_MAX = 1024 * 1024;

const respond = (error: ApiError) => Response.json(error, { status: error.status });

/** Serves a fake on loopback only. Port 0 takes any free one. */
export async function listen(fetch: (request: Request) => Promise<Response>, port = 0) {
  const tooLarge = new ApiError(413, `The ledgerdiff Stripe fake needs a Content-Length of at most ${BODY_BYTES_MAX}.`);
  const fits = ({ headers }: Request) =>
    !headers.has("Transfer-Encoding") && Number(headers.get("Content-Length")) <= BODY_BYTES_MAX;
  const listener = getRequestListener((request) => (fits(request) ? fetch(request) : respond(tooLarge)), {
    overrideGlobalObjects: false,
    // The SDK takes a 500 with no `error` in its body for a success.
    errorHandler: (error) => respond(new ApiError(500, String(error), { type: "api_error" })),
  });
  const { server, origin } = await serveOnLoopback(listener, port).catch((error) => {
    throw new UsageError(`The Stripe fake can't listen on port ${port} (${error.code}). Choose another port.`);
  });
  return {
    baseURL: origin,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
