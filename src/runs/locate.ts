import type { Finding } from "../checks/finding.js";
import type { Store } from "../store/database.js";
import { findFinding, requireFinding } from "../store/findings.js";
import { findRun, latestRun, type RunRow } from "../store/runs.js";
import type { Scenario } from "../world/observation.js";

/** A finding of the main branch, or else one that only a run of another has, with the last run that saw it. */
export function locateFinding(store: Store, id: string): { finding: Finding; scenarios: Scenario[]; run?: RunRow } {
  const run = findFinding(store, id) ? undefined : latestRun(store, { reporting: id });
  const reported = run?.report?.findings.find((one) => one.id === id);
  if (reported) return { finding: reported, scenarios: run?.details?.scenarios[id] ?? [reported.example], run };
  const { finding, scenarios, lastRunId } = requireFinding(store, id);
  return { finding, scenarios, run: findRun(store, lastRunId) };
}
