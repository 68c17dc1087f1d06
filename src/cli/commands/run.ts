import { once } from "node:events";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Comparison, Config } from "../../config/config.js";
import { limits } from "../../config/limits.js";
import type { Store } from "../../store/database.js";
import type { RunRequest } from "../../store/run-plan.js";
import { interruption } from "../exit.js";
import { prepareToWrite } from "../files.js";
import { namedValue, positiveNumber, readConfig, usingStore, wholeNumber, withProject } from "../options.js";
import { type OutputOptions, print, printReport, resumeAdvice, watching, withReports } from "../output.js";

interface RunOptions
  extends OutputOptions,
    Pick<RunRequest, "cases" | "casesFile" | "trials" | "concurrency" | "commit" | "branch" | "pullRequest"> {
  seed?: number | "date";
  policy?: string;
  baseline?: string;
  url?: Record<string, string>;
  budgetUsd?: number;
  budgetCalls?: number;
  budgetSeconds?: number;
  record?: string;
  replay?: string;
  estimate?: boolean;
  shard?: string;
  bundle?: string;
  runKey?: string;
  publish?: string;
  serve?: boolean;
  port?: number;
}

export function register(program: Command): void {
  const command = program
    .command("run")
    .description("compare agents, and name the cause of each mismatch")
    .argument("[comparison]", 'one of the configuration\'s comparisons (default: "default", or the only one)');
  withProject(command)
    .option(
      "--cases <n>",
      "how many cases to run (default: 1000, or all of a cases file)",
      wholeNumber(1, limits.cases),
    )
    .option("--seed <n>", 'gives the same cases again; "date" is the day in UTC (default: a new one)', (text) =>
      text === "date" ? text : wholeNumber(0, limits.seed)(text),
    )
    .option("--cases-file <file>", "your own cases or subscriptions, as JSON Lines or CSV")
    .option("--trials <n>", "how often each agent is asked each case", wholeNumber(1, limits.trials))
    .option("--concurrency <n>", "the most agent calls in flight, over all agents", wholeNumber(1, limits.concurrency))
    .option("--policy <file>", "a policy file, whose rulings join the stored ones")
    .option("--baseline <file>", "an earlier report: fail only on what it doesn't have")
    .option("--url <agent=url>", "another address for a url agent (repeatable)", namedValue);
  withReports(command)
    .option("--serve", "then serve the pages until interrupted")
    .addOption(
      new Option("--port <n>", "the port for --serve").argParser(wholeNumber(0, 65_535)).implies({ serve: true }),
    )
    .optionsGroup("Paid agents:")
    .option("--estimate", "print what the run would cost, and call no agent")
    .option("--budget-usd <n>", "stop at this cost", positiveNumber)
    .option("--budget-calls <n>", "stop after this many paid calls", wholeNumber(1))
    .option("--budget-seconds <n>", "stop after this long", positiveNumber)
    .addOption(new Option("--record <folder>", "save the models' replies").conflicts("replay"))
    .option("--replay <folder>", "answer from saved replies, and call no model")
    .optionsGroup("CI:")
    .option("--commit <sha>", "the commit under test")
    .option("--branch <name>", "its branch: only the main branch's runs change a finding's state")
    .option("--pull-request <n>", "its pull request", wholeNumber(1))
    .action(run);
}

async function run(name: string | undefined, options: RunOptions): Promise<void> {
  const config = await readConfig(options);
  const comparison = (await import("../../runs/create-run.js")).chooseComparison(config, name);
  (await import("../../config/agent-files.js")).requireAgentFiles(config, comparison.agents);
  const request = await requestOf(comparison, options);
  if (options.estimate) {
    const { estimate, lines } = await estimated(comparison, request);
    return print(options, estimate, () => lines.map((text) => ({ kind: "text", text })));
  }
  if (!options.replay && comparison.agents.some(({ provider, simulated }) => provider && !simulated)) {
    console.error((await estimated(comparison, request)).lines.join("\n"));
  }
  if (options.bundle) prepareToWrite(options.bundle);

  const { createRun } = await import("../../runs/create-run.js");
  const { executeRun } = await import("../../runs/execute.js");
  await usingStore({ db: options.db ?? config.database }, async (store) => {
    const runId = createRun(store, config, request);
    const report = await watching((watcher) => executeRun(store, config, runId, watcher), resumeAdvice(runId, options));
    await printReport(report, options);
    if (options.serve) await serveRun(store, config, runId, options.port);
  });
}

async function requestOf(comparison: Comparison, options: RunOptions): Promise<RunRequest> {
  const { cases, trials, concurrency, commit, branch, pullRequest, casesFile, policy, baseline } = options;
  const request: RunRequest = { comparison: comparison.name, cases, trials, concurrency, commit, branch, pullRequest };
  if (options.seed === "date") comparison.seed = "date";
  else request.seed = options.seed;
  request.urls = options.url;
  const budget = { costUsdMax: options.budgetUsd, callsMax: options.budgetCalls, secondsMax: options.budgetSeconds };
  request.budget = Object.fromEntries(Object.entries(budget).filter(([, limit]) => limit !== undefined));
  const replies = options.record ?? options.replay;
  if (replies) request.replies = { mode: options.record ? "record" : "replay", directory: resolve(replies) };
  if (policy !== undefined) request.rulings = (await import("../../config/policy-file.js")).readPolicyFile(policy);
  if (baseline !== undefined) request.baseline = (await import("../../config/baseline.js")).readBaseline(baseline);
  if (casesFile !== undefined) {
    request.casesFile = resolve(casesFile);
    const { caseFileNotes } = await import("../../config/case-file/read.js");
    for (const note of await caseFileNotes(casesFile, comparison.caseFile)) console.error(note);
  }
  return request;
}

async function estimated(comparison: Comparison, request: RunRequest) {
  let { cases } = request;
  if (request.casesFile) {
    const { readCases } = await import("../../config/case-file/read.js");
    let count = 0;
    for await (const _ of readCases(request.casesFile, comparison.caseFile, request.seed ?? 0)) count++;
    cases = Math.min(count, cases ?? count);
  }
  const estimate = await (await import("../../runs/providers/estimate.js")).estimateRun(comparison, {
    ...request,
    cases,
  });
  return { estimate, lines: (await import("../../report/providers.js")).describeEstimate(estimate) };
}

async function serveRun(store: Store, config: Config, runId: string, port?: number): Promise<void> {
  const stopped = once(interruption(), "abort");
  const service = await (await import("../../server/serve.js")).serve({ store, config, port, logLevel: "warn" });
  console.log(`\nRead this run at ${service.url}/runs/${runId} (Ctrl-C stops the server)`);
  await stopped;
  await service.close();
}
