import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { limits } from "../../base/limits.js";
import { Exit, exitCodes, interruption } from "../exit.js";
import { type ProjectOptions, readConfig, withConfig } from "../options.js";
import { wholeNumber } from "../parsers.js";

interface Options extends ProjectOptions {
  out: string;
  cases?: number;
  seed?: number;
  casesFile?: string;
}

export function register(program: Command): void {
  withConfig(program.command("record <agent>"))
    .description("save an agent's answers to a file, which can then stand in for it")
    .requiredOption("-o, --out <file>", "where to write the recording")
    .addOption(
      new Option("--cases <n>", "how many cases to generate")
        .argParser(wholeNumber(1, limits.cases))
        .conflicts("casesFile"),
    )
    .option("--seed <n>", "the seed of the cases (default: the configuration's, or 1)", wholeNumber(0))
    .option("--cases-file <file>", "record these cases instead: JSON Lines or CSV")
    .action(async (name: string, options: Options) => {
      const config = await readConfig(options);
      const { recordAgent } = await import("../../runs/one-off/record-agent.js");
      const { counted } = await import("../../report/wording.js");
      const { printable } = await import("../../report/blocks.js");
      const { cases, seed, casesFile } = options;
      const request = { out: resolve(options.out), cases, seed, casesFile: casesFile && resolve(casesFile) };
      const signal = interruption();
      const { outcomes, stopped, ...saved } = await recordAgent(config, name, request, signal);

      const total = outcomes.answered + outcomes.fault + outcomes.unsupported;
      if (stopped) {
        const kept = total > 0 ? ` The ${counted(total, "answer")} so far went to ${saved.path}.` : "";
        throw new Exit(
          signal.reason?.code ?? exitCodes.inconclusive,
          `${options.out} was not written. ${printable(stopped)}${kept}`,
        );
      }
      console.log(`Recorded ${counted(total, "case")} of "${name}" in ${options.out}.`);
      if (outcomes.fault > 0)
        console.log(`It failed on ${outcomes.fault} of them, and the recording will fail there too.`);
      if (outcomes.unsupported > 0) console.log(`It declined ${outcomes.unsupported} of them.`);
      console.log(`Add it to your agents as ${JSON.stringify({ role: saved.role, recording: saved.relativePath })}`);
      console.log(
        `and compare on the same cases with: ledgerdiff run${casesFile ? ` --cases-file ${options.out}` : ""}`,
      );
    });
}
