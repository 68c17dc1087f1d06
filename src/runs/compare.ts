import type { ConfigInput } from "../config/config-schema.js";
import type { Report } from "../observations/report.js";
import { Project, type ProjectOptions, type RunOptions } from "./project.js";

/** A configuration written in place, or `config` and a run of it. */
export type CompareOptions =
  | (ConfigInput & Omit<ProjectOptions, "config"> & Omit<RunOptions, keyof ConfigInput>)
  | (ProjectOptions & RunOptions & { agents?: undefined });

export async function inProject<T>(options: ProjectOptions, work: (project: Project) => Promise<T>): Promise<T> {
  const project = await Project.open(options);
  try {
    return await work(project);
  } finally {
    project.close();
  }
}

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
