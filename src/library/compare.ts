import type { Report } from "../checks/report.js";
import type { CompareOptions } from "../runs/library-types.js";
import { inProject } from "./project.js";

export function compare(options: CompareOptions = {}): Promise<Report> {
  if (options.agents === undefined) {
    const { config, directory, db, agents: _, ...run } = options;
    return inProject({ config, directory, db }, (project) => project.run(run));
  }
  const { directory, db, comparison, casesFile, rulings, baseline, signal, onProgress, ...rest } = options;
  const { commit, branch, pullRequest, ...config } = rest;
  const names = Object.keys(config.agents ?? {});
  if (names.length > 2) config.comparisons ??= { default: { agents: names } };
  const cases = typeof config.cases === "number" && casesFile ? config.cases : undefined;
  const run = { comparison, cases, casesFile, rulings, baseline, commit, branch, pullRequest, signal, onProgress };
  return inProject({ config, directory, db }, (project) => project.run(run));
}
