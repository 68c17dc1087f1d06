import { UsageError } from "../../base/usage-error.js";
import type { Finding } from "../../checks/finding.js";
import { settle } from "../../runs/finish.js";
import { locateFinding } from "../../runs/locate.js";
import { runToShow } from "../../store/browse.js";
import type { Store } from "../../store/database.js";
import { type FindingRow, findFinding } from "../../store/findings.js";
import type { RunRow } from "../../store/runs.js";
import { refusal, type Services } from "../services.js";

// What an address names, or a 404 in a reviewer's words.

export function runAt(store: Store, id: string): RunRow {
  const run = runToShow(store, id);
  if (!run) throw refusal(404, "There is no such run. Old runs may have been pruned; their findings and rulings stay.");
  return run;
}

/** A finding with its status today, and the last run that saw it unless that was pruned. */
export interface Current {
  finding: Finding;
  run: RunRow | undefined;
  /** Its life on the main branch. Undefined if only a branch has it. */
  life: FindingRow | undefined;
}

export function currentFinding({ store, config }: Services, id: string): Current | undefined {
  const life = findFinding(store, id);
  if (life) return { finding: { ...life.finding, status: life.status }, run: runToShow(store, life.lastRunId), life };
  try {
    const { finding, run } = locateFinding(store, id);
    const comparison = config.comparisons[finding.comparison];
    // A branch's report is not rewritten when a ruling is made.
    const settled = run?.report && comparison && settle(store, comparison, run.plan, run.report);
    return { finding: settled?.findings.find((one) => one.id === id) ?? finding, run, life };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

export function findingAt(services: Services, id: string): Current {
  const current = currentFinding(services, id);
  if (!current) throw refusal(404, "Neither the main branch nor a recent run of another has this finding.");
  return current;
}

export function findingIn(run: RunRow, id: string): Finding {
  const finding = run.report?.findings.find((one) => one.id === id);
  if (!finding) throw refusal(404, "That run did not report this finding.");
  return finding;
}
