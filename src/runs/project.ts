import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { requireAgentFiles } from "../config/agent-files.js";
import type { Config } from "../config/config.js";
import type { ConfigInput } from "../config/config-schema.js";
import { limits } from "../config/limits.js";
import { loadConfig, resolveConfig } from "../config/load.js";
import { parseWith } from "../config/parse.js";
import { formatPolicyFile, readPolicyFile } from "../config/policy-file.js";
import { rulingSchema } from "../config/schemas.js";
import type { Finding } from "../observations/finding.js";
import type { Report } from "../observations/report.js";
import { liveRulings } from "../policy/rulebook.js";
import type { Ruling } from "../policy/ruling.js";
import { closeStore, openStore, type Store } from "../store/database.js";
import { listFindings } from "../store/findings.js";
import { approvedRulings } from "../store/rulings.js";
import type { RunRequest } from "../store/run-plan.js";
import { chooseComparison, createRun } from "./create-run.js";
import { type ExecuteOptions, executeRun } from "./execute.js";
import { explainAgent } from "./explain.js";
import { previewRuling } from "./preview.js";
import { type ReplayTarget, replay } from "./replay.js";
import { draftRuling, type RulingIntent } from "./rule.js";
import { importRulings, recordRuling } from "./ruling-log.js";

export interface ProjectOptions {
  /** A file, or the configuration itself. Absent: the working directory's `ledgerdiff.config.*`. */
  config?: string | URL | ConfigInput;
  /** What the paths in a configuration given as an object are relative to. Default: the working directory. */
  directory?: string;
  /** A SQLite file. Absent: nothing is kept after `close`. */
  db?: string;
}

type Chosen = "comparison" | "cases" | "seed" | "casesFile" | "trials" | "concurrency" | "rulings" | "baseline";
export type RunOptions = Pick<RunRequest, Chosen | "commit" | "branch" | "pullRequest"> &
  Pick<ExecuteOptions, "signal" | "onProgress">;

const runOptions = z
  .strictObject({
    comparison: z.string(),
    cases: z.int().min(1).max(limits.cases),
    seed: z.int().min(0),
    casesFile: z.string().transform((path) => resolve(path)),
    trials: z.int().min(1).max(limits.trials),
    concurrency: z.int().min(1).max(limits.concurrency),
    rulings: z.array(rulingSchema),
    baseline: z.array(z.custom<Finding>()),
    commit: z.string(),
    branch: z.string(),
    pullRequest: z.int().min(1),
  })
  .partial();

/** A configuration with its database: what the command line does, for a program. */
export class Project {
  private constructor(
    readonly config: Config,
    /** @internal */
    readonly store: Store,
  ) {}

  static async open({ config, directory = ".", db = ":memory:" }: ProjectOptions = {}): Promise<Project> {
    const source = config instanceof URL ? fileURLToPath(config) : config;
    return new Project(
      typeof source === "object" ? resolveConfig(source, directory) : await loadConfig(source),
      openStore(db),
    );
  }

  async run({ signal, onProgress, ...options }: RunOptions = {}): Promise<Report> {
    const request = parseWith(runOptions, options, "The run's options");
    requireAgentFiles(this.config, chooseComparison(this.config, request.comparison).agents);
    return executeRun(this.store, this.config, createRun(this.store, this.config, request), { signal, onProgress });
  }

  /** Those of the main branch, each with its status today. */
  findings(comparison?: string): Finding[] {
    return listFindings(this.store, comparison).map(({ finding, status }) => ({ ...finding, status }));
  }

  explain(agent: string) {
    return explainAgent(this.config, agent);
  }

  replay(target: ReplayTarget) {
    return replay(this.store, this.config, target);
  }

  /** What a ruling would settle and break, with no agent call. */
  async preview(intent: RulingIntent) {
    return previewRuling(this.store, this.config, draftRuling(this.store, this.config, intent));
  }

  rule(intent: RulingIntent): Ruling {
    const ruling = draftRuling(this.store, this.config, intent);
    recordRuling(this.store, ruling);
    return ruling;
  }

  /** The stored rulings that stand. */
  rulings(): Ruling[] {
    return liveRulings(approvedRulings(this.store));
  }

  /** The text of a policy file that holds the whole log. */
  exportPolicy(): string {
    return formatPolicyFile(approvedRulings(this.store));
  }

  /** Returns the file's rulings that were new. */
  importPolicy(path: string): Ruling[] {
    return importRulings(this.store, readPolicyFile(path));
  }

  close(): void {
    closeStore(this.store);
  }
}
