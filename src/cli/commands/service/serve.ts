import { once } from "node:events";
import { type Command, Option } from "commander";
import type { ServeOptions } from "../../../server/serve.js";
import { interruption } from "../../exit.js";
import { type ProjectOptions, usingProject, withProject } from "../../options.js";
import { portNumber } from "../../parsers.js";

export async function serveUntilInterrupted(options: ServeOptions, greeting: (url: string) => string): Promise<void> {
  const interrupted = once(interruption(), "abort");
  const service = await (await import("../../../server/serve.js")).serve(options);
  console.log(greeting(service.url));
  await interrupted;
  await service.close();
}

export function register(program: Command): void {
  const levels = ["debug", "info", "warn", "error", "silent"];
  withProject(program.command("serve").description("serve the API and the triage app, and execute queued runs"))
    .option("--port <n>", "0 takes any free port (default: 4310, or a free one if that is taken)", portNumber)
    .option("--host <address>", "any but a loopback address needs tokens", "127.0.0.1")
    .addOption(new Option("--log-level <level>", "debug also logs every read").choices(levels).default("info"))
    .action((options: ProjectOptions & Omit<ServeOptions, "store" | "config">) =>
      usingProject(options, (store, config) =>
        serveUntilInterrupted({ ...options, store, config }, (url) => `ledgerdiff is serving at ${url}`),
      ),
    );
}
