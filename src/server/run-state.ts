import type { Report, RunStatus } from "../checks/report.js";
import { cancelRun } from "../runs/ownership.js";
import { hasEnded, runStatus } from "../store/jobs.js";
import { reportOf, requireRun } from "../store/runs.js";
import { checkMayRunOnMain, type Principal } from "./access/principal.js";
import { refusal } from "./problem.js";
import type { Services } from "./services.js";

// A run as the service knows it, which includes a failure that the database could not be told of.

export function knownStatus({ store }: Services, id: string): RunStatus {
  const status = runStatus(store, id);
  if (!status) throw refusal(404, `There is no run "${id}". It may have been pruned; /api/runs lists the runs.`);
  return status;
}

export const isOver = (services: Services, id: string) =>
  hasEnded(knownStatus(services, id)) || services.unsavedFailures.has(id);

export function currentReport({ store, unsavedFailures }: Services, id: string): Report {
  const row = requireRun(store, id);
  const error = unsavedFailures.get(id);
  const report = reportOf(row);
  if (!error || hasEnded(row.status)) return report;
  return { ...report, run: { ...report.run, status: "failed", error }, verdict: "inconclusive", reasons: [error] };
}

/** A run that has ended stays as it is. */
export function cancelAs(services: Services, principal: Principal, id: string): void {
  if (isOver(services, id)) return;
  if (requireRun(services.store, id).plan.onMain) checkMayRunOnMain(principal);
  cancelRun(services.store, id);
}
