import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { isRecord } from "../base/values.js";
import { callTool } from "../world/call-tool.js";
import type { Tools } from "../world/tools.js";
import { describeTools, toolFailure } from "./tool-wire.js";

// Each server would otherwise build its own, which costs more than the request.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/**
 * Answers one MCP request over Streamable HTTP. There are no sessions, since the address already says which case is
 * meant. The SDK's low-level server leaves input to the world, so that bad arguments appear in the timeline.
 */
export async function serveMcp(tools: Tools, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const server = new Server(
    { name: "ledgerdiff-world", version: "1" },
    { capabilities: { tools: {} }, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: describeTools() }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const asText = (value: unknown) => [{ type: "text", text: JSON.stringify(value) }];
    try {
      const result = await callTool(tools, params.name, params.arguments);
      return { content: asText(result ?? null), ...(isRecord(result) && { structuredContent: result }) };
    } catch (error) {
      return { isError: true, content: asText({ error: toolFailure(error) }) };
    }
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
