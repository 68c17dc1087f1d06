import type { Finding } from "../../observations/finding.js";
import type { Store } from "../../store/database.js";
import { type FindingRow, findFinding } from "../../store/findings.js";
import { findRun, type RunRow } from "../../store/runs.js";
import { refusal } from "../services.js";

// What an address names, or a 404 in a reviewer's words.

export function runAt(store: Store, id: string): RunRow {
  const run = findRun(store, id);
  if (!run) throw refusal(404, "There is no such run. Old runs may have been pruned; their findings and rulings stay.");
  return run;
}

export function findingAt(store: Store, id: string): FindingRow {
  const row = findFinding(store, id);
  if (!row) throw refusal(404, "There is no such finding. One that only a branch has is on its run's page.");
  return row;
}

export function findingIn(run: RunRow, id: string): Finding {
  const finding = run.report?.findings.find((one) => one.id === id);
  if (!finding) throw refusal(404, "That run did not report this finding.");
  return finding;
}
