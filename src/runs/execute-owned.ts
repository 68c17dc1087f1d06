import { UsageError } from "../base/usage-error.js";
import type { Report } from "../checks/report.js";
import type { Config } from "../config/config.js";
import type { Store } from "../store/database.js";
import { DISK_FULL, isDiskFull } from "../store/disk-full.js";
import { findDelivery, listShards, unendedLocalRuns } from "../store/jobs.js";
import { isOwned } from "../store/run-lock.js";
import { requireRun } from "../store/runs.js";
import { type ExecuteOptions, executeRun } from "./execute.js";
import { owning } from "./ownership.js";

export type Watcher = Pick<ExecuteOptions, "signal" | "onProgress">;

/** Executes or resumes a run as its only owner. One that is made of shards is only judged. */
export function executeOwned(store: Store, config: Config, runId: string, watcher: Watcher = {}): Promise<Report> {
  return owning(store, runId, watcher.signal, (signal) => {
    const judging = findDelivery(store, runId)?.callAgents ? "call-agents" : "no-agents";
    const stored = listShards(store, runId).length > 0 ? judging : undefined;
    return executeRun(store, config, runId, { onProgress: watcher.onProgress, signal, stored });
  });
}

/** The same for a command, whose user can make room on the disk and resume. */
export async function executeLocally(store: Store, config: Config, runId: string, watcher?: Watcher): Promise<Report> {
  requireRun(store, runId);
  return executeOwned(store, config, runId, watcher).catch((error) => {
    throw isDiskFull(error) ? new UsageError(`${DISK_FULL}\nThen go on with: ledgerdiff resume ${runId}`) : error;
  });
}

export function latestInterruptedRun(store: Store): string {
  const runId = unendedLocalRuns(store).findLast((id) => !isOwned(store, id));
  if (runId === undefined) throw new UsageError("This database has no interrupted run. Name a run, or check --db.");
  return runId;
}
