// The thread that holds a stateful module's second copy. Each call of a handler comes with a port to its tools.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { asJson } from "../../base/values.js";
import { messageOf, ToolError } from "../../world/errors.js";
import { loadModule } from "./load.js";

export interface Invocation {
  handler: "default" | "onWebhook";
  subject: unknown;
  context: object;
  tools: string[];
  port: MessagePort;
}

export type FromStandby = { id: number; tool: string; input: unknown } | { returned: unknown } | { thrown: string };
export type ToolReply = { id: number; result?: unknown; error?: Pick<ToolError, "status" | "code" | "message"> };

const module = await loadModule(workerData.name, workerData.path);

parentPort?.on("message", async ({ handler, subject, context, tools: names, port }: Invocation) => {
  const send = (message: FromStandby) => port.postMessage(message);
  const waiting: ((reply: ToolReply) => void)[] = [];
  port.on("message", (reply: ToolReply) => waiting[reply.id]?.(reply));
  async function call(tool: string, input: unknown): Promise<unknown> {
    const { result, error } = await new Promise<ToolReply>((resolve) =>
      send({ id: waiting.push(resolve) - 1, tool, input: asJson(input) }),
    );
    if (error) throw new ToolError(error.status, error.code, error.message);
    return result;
  }
  const tools = Object.fromEntries(names.map((name) => [name, (input: unknown) => call(name, input)]));
  try {
    send({ returned: asJson(await module[handler]?.(subject, { ...context, tools })) });
  } catch (error) {
    send({ thrown: messageOf(error) });
  }
});
parentPort?.postMessage("loaded");
