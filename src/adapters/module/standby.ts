import { once } from "node:events";
import { MessageChannel, Worker } from "node:worker_threads";
import { packagePath } from "../../package-path.js";
import { callTool } from "../../world/call-tool.js";
import type { ToolError } from "../../world/errors.js";
import type { WorldContext } from "../../world/handlers.js";
import type { AgentHandlers, Handler } from "../player.js";
import type { FromStandby, Invocation, ToolReply } from "./standby-thread.js";

const threadPath = packagePath("dist/adapters/module/standby-thread.js");

/**
 * Loads a module again in a thread of its own, which shares no memory with this one. A play that moves there part-way
 * finds what it would after a restart, at far less than the cost of one. Undefined if the module won't load there.
 */
export async function openStandby(name: string, path: string): Promise<AgentHandlers | undefined> {
  const thread = new Worker(threadPath, { workerData: { name, path } });
  const loaded = await Promise.race([once(thread, "message"), once(thread, "exit")]).catch(() => []);
  if (loaded[0] !== "loaded") return void (await thread.terminate());
  // An exit or an uncaught error ends this process, as it would have in the first copy, so it is blamed the same way.
  thread.on("exit", (code) => process.exit(code)).on("error", (error) => process.nextTick(() => Promise.reject(error)));
  thread.unref();

  const handlerFor =
    (handler: Invocation["handler"]): Handler =>
    (subject, given) => {
      const { tools, ...context } = given as WorldContext;
      const { port1: port, port2 } = new MessageChannel();
      thread.postMessage({ handler, subject, context, tools: Object.keys(tools), port: port2 } satisfies Invocation, [
        port2,
      ]);
      return new Promise((resolve, reject) => {
        port.on("message", async (message: FromStandby) => {
          if ("returned" in message) return resolve(message.returned);
          if ("thrown" in message) return reject(new Error(message.thrown));
          const reply = await callTool(tools, message.tool, message.input).then(
            (result) => ({ result }),
            ({ status, code, message }: ToolError) => ({ error: { status, code, message } }),
          );
          port.postMessage({ id: message.id, ...reply } satisfies ToolReply);
        });
      }).finally(() => port.close());
    };
  return { run: handlerFor("default"), webhook: handlerFor("onWebhook") };
}
