import type { Command } from "commander";
import { usingProject, withProject } from "../../options.js";
import { type OutputOptions, printReport, resumeAdvice, watching, withReports } from "../../output.js";

export function register(program: Command): void {
  const description = "go on with an interrupted run (default: the latest); nothing recorded is repeated";
  withReports(withProject(program.command("resume [run]").description(description))).action(
    (given: string | undefined, options: OutputOptions) =>
      usingProject(options, async (store, config) => {
        const { executeLocally, latestInterruptedRun } = await import("../../../runs/execute-owned.js");
        const { deliver } = await import("../../../exchange/deliver.js");
        const runId = given ?? latestInterruptedRun(store);
        const completed = await watching(
          async (watcher) => deliver(store, config, await executeLocally(store, config, runId, watcher), watcher),
          resumeAdvice(runId, options),
        );
        await printReport(completed, options);
      }),
  );
}
