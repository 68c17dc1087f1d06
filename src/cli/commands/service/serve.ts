import { once } from "node:events";
import { type Command, Option } from "commander";
import { interruption } from "../../exit.js";
import { type ProjectOptions, usingProject, withProject } from "../../options.js";
import { portNumber } from "../../parsers.js";

interface Options extends ProjectOptions {
  host: string;
  port?: number;
  logLevel: string;
}

export function register(program: Command): void {
  const levels = ["debug", "info", "warn", "error", "silent"];
  withProject(program.command("serve").description("serve the API and the triage app, and execute queued runs"))
    .option("--port <n>", "0 takes any free port (default: 4310, or a free one if that is taken)", portNumber)
    .option("--host <address>", "any but a loopback address needs tokens", "127.0.0.1")
    .addOption(new Option("--log-level <level>", "debug also logs every read").choices(levels).default("info"))
    .action((options: Options) =>
      usingProject(options, async (store, config) => {
        const interrupted = once(interruption(), "abort");
        const { serve } = await import("../../../server/serve.js");
        const service = await serve({ ...options, store, config });
        console.log(`ledgerdiff is serving at ${service.url}`);
        await interrupted;
        await service.close();
      }),
    );
}
