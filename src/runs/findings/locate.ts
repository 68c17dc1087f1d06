import type { Finding } from "../../observations/finding.js";
import type { Scenario } from "../../observations/observation.js";
import type { Store } from "../../store/database.js";
import { findFinding, requireFinding } from "../../store/findings.js";
import { findRun, finishedRuns, type RunRow } from "../../store/runs.js";

const RUNS_SEARCHED = 200;

/** A finding of the main branch, or else one that only a recent run of another has, with the last run that saw it. */
export function locateFinding(store: Store, id: string): { finding: Finding; scenarios: Scenario[]; run?: RunRow } {
  for (const run of findFinding(store, id) ? [] : finishedRuns(store, { limit: RUNS_SEARCHED })) {
    const finding = run.report?.findings.find((one) => one.id === id);
    if (finding) return { finding, scenarios: run.details?.scenarios[id] ?? [finding.example], run };
  }
  const { finding, scenarios, lastRunId } = requireFinding(store, id);
  return { finding, scenarios, run: findRun(store, lastRunId) };
}
