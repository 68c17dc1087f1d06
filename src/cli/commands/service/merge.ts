import type { Command } from "commander";
import { UsageError } from "../../../base/usage-error.js";
import type { Completed } from "../../../exchange/deliver.js";
import { usingProject, withProject } from "../../options.js";
import { type OutputOptions, printReport, watching, withReports } from "../../output.js";
import { judgingOf } from "../../run-request.js";

interface Options extends OutputOptions {
  publish?: string;
  agents: boolean;
  policy?: string;
  baseline?: string;
  comparison: string;
  runKey?: string;
}

async function merge([first, ...others]: string[], options: Options): Promise<Completed> {
  const { mergeBundles, mergePublished } = await import("../../../exchange/merge.js");
  const { publish, agents: callAgents } = options;
  if (first === undefined) {
    if (publish === undefined) throw new UsageError("Name the shards' bundles, or their service with --publish URL.");
    return watching((watcher) => mergePublished(publish, options, watcher));
  }
  const judging = { publish, callAgents, ...(await judgingOf(options)) };
  return usingProject(options, (store, config) =>
    watching((watcher) => mergeBundles(store, config, [first, ...others], { ...watcher, ...judging })),
  );
}

export function register(program: Command): void {
  const description = "judge shards as one run: from their bundles, or with none, on the service that has them";
  withReports(withProject(program.command("merge [bundles...]").description(description)))
    .option("--publish <url>", "the service that gets the run; its token goes in LEDGERDIFF_TOKEN")
    .option("--policy <file>", "also go by the rulings in this policy file")
    .option("--baseline <file>", "an earlier report: fail only on what it doesn't have")
    .option("--no-agents", "call no agent, so that findings are not shrunk")
    .option("--comparison <name>", "of published shards", "default")
    .option("--run-key <key>", "of published shards (default: the id of the CI workflow run or pipeline)")
    .action(async (files: string[], options: Options) => {
      await printReport(await merge(files, options), options, options.publish !== undefined);
    });
}
