import type { Report } from "../checks/report.js";
import type { Config } from "../config/config.js";
import type { Store } from "../store/database.js";
import { findDelivery, listShards } from "../store/jobs.js";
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
