import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { callTool } from "../world/call-tool.js";
import { ToolError } from "../world/errors.js";
import type { Tools } from "../world/tools.js";
import { readBody, serveOnLoopback } from "./http/loopback.js";
import { describeTools, toolFailure } from "./tool-wire.js";

const BODY_BYTES_MAX = 4 * 1024 * 1024;

/** Where one call of one handler finds its tools, until `revoke`. */
export interface Lease {
  toolsUrl: string;
  mcpUrl: string;
  revoke(): void;
}

export interface WorldServer {
  lease(tools: Tools): Lease;
  close(): void;
}

/** Serves the world's tools on loopback, over plain HTTP and MCP. Only an agent that is told the path can reach them. */
export async function startWorldServer(): Promise<WorldServer> {
  const secret = randomUUID();
  const leases = new Map<number, Tools>();
  let leased = 0;

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const [, given, number, kind, name] = (request.url ?? "").replace(/\?.*/, "").split("/");
    const tools = given === secret ? leases.get(Number(number)) : undefined;
    if (!tools || (kind !== "tools" && kind !== "mcp")) {
      throw new ToolError(
        404,
        "unknown_case",
        "This address is not in use. Each message has its own, good until it is answered.",
      );
    }
    if (kind === "tools" && !name && request.method === "GET") return { tools: describeTools() };
    if (request.method !== "POST") throw new ToolError(405, "method_not_allowed", "Use POST.");
    if (kind === "mcp") return (await import("./mcp.js")).serveMcp(tools, request, response);
    return (await callTool(tools, name ?? "", await readInput(request))) ?? null;
  }

  const { server, origin } = await serveOnLoopback((request, response) => {
    const send = (status: number, body: unknown) => {
      if (response.headersSent) return;
      response.statusCode = status;
      response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    };
    route(request, response).then(
      (result) => result !== undefined && send(200, result),
      (thrown) => {
        const error = toolFailure(thrown);
        send(error.status, { error });
      },
    );
  });
  server.unref();

  return {
    lease(tools) {
      const number = ++leased;
      leases.set(number, tools);
      const path = `${origin}/${secret}/${number}`;
      return { toolsUrl: `${path}/tools`, mcpUrl: `${path}/mcp`, revoke: () => leases.delete(number) };
    },
    close: () => server.close().closeAllConnections(),
  };
}

async function readInput(request: IncomingMessage): Promise<unknown> {
  const body = await readBody(request, BODY_BYTES_MAX);
  if (body === undefined) throw new ToolError(413, "too_large", `A tool's input is at most ${BODY_BYTES_MAX} bytes.`);
  try {
    return JSON.parse(body || "{}");
  } catch (error) {
    throw new ToolError(400, "invalid_input", `The body must be the tool's input as JSON. ${error}`);
  }
}
