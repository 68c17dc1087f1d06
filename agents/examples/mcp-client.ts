import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CancelRequest, StatefulContext } from "ledgerdiff";
import cancel from "./cancel.js";

/** Does all its work through MCP. An agent framework would be given `context.mcpUrl` in just the same way. */
export default async function cancelOverMcp(_: CancelRequest, context: StatefulContext): Promise<void> {
  const client = new Client({ name: "cancel", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(context.mcpUrl)));

  async function call(name: string, input = {}): Promise<unknown> {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
    return result.structuredContent;
  }

  try {
    const request = (await call("get_subscription")) as CancelRequest;
    await call("post_entries", { idempotencyKey: `cancel-${request.id}`, entries: await cancel(request, context) });
  } finally {
    await client.close();
  }
}
