import { fork } from "node:child_process";
import { once } from "node:events";
import type { Command } from "commander";
import { formatJson } from "../base/visible.js";
import { configsIn, isScript } from "../config/find.js";
import { Exit, exitCodes, type SignalName, signalExitCodes } from "./exit.js";

const RELAYED = "LEDGERDIFF_RELAYED";
const isRelayed = process.env[RELAYED] !== undefined && process.send !== undefined;
delete process.env[RELAYED];

const writeOut = process.stdout.write.bind(process.stdout);

/** Adds --json. With it, standard output gets only what `printJson` is given; all else goes to standard error. */
export function withJson(command: Command, what = "the result"): Command {
  return command.option("--json", `print only ${what}, as JSON, on standard output`).hook("preAction", async () => {
    const { json, config } = command.opts();
    if (!json) return;
    if (isRelayed) return followParent();
    if ((config ? [config] : configsIn(".")).some(isScript)) throw new Exit(await relay());
    process.stdout.write = process.stderr.write.bind(process.stderr);
  });
}

export function printJson(value: unknown): Promise<void> {
  const text = formatJson(value);
  return new Promise((resolve) =>
    isRelayed ? process.send?.(text, () => resolve()) : writeOut(text, () => resolve()),
  );
}

/**
 * A script can write to descriptor 1 itself, or start a program that does, and Node can't move a descriptor. So the
 * command runs again in a child whose descriptor 1 is our standard error, and sends its result back.
 */
async function relay(): Promise<number> {
  const child = fork(process.argv[1] as string, process.argv.slice(2), {
    stdio: [0, 2, 2, "ipc"],
    env: { ...process.env, [RELAYED]: "1" },
  });
  child.on("message", (text) => typeof text === "string" && writeOut(text));
  for (const name of Object.keys(signalExitCodes) as SignalName[]) process.on(name, () => child.kill(name));
  const [code, signal] = await once(child, "close");
  return code ?? signalExitCodes[signal as SignalName] ?? exitCodes.inconclusive;
}

function followParent(): void {
  process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
}
