import { resolve } from "node:path";
import { UsageError } from "../base/usage-error.js";
import type { Config } from "../config/config.js";
import { chooseComparison, createRun } from "../runs/create-run.js";
import { executeOwned, type Watcher } from "../runs/execute-owned.js";
import { inTransaction, type Store } from "../store/database.js";
import { DISK_FULL, isDiskFull } from "../store/disk-full.js";
import { findDelivery, saveDelivery, unendedLocalRuns } from "../store/jobs.js";
import { isOwned } from "../store/run-lock.js";
import type { RunRequest } from "../store/run-plan.js";
import { requireRun } from "../store/runs.js";
import type { Completed } from "./deliver.js";
import { shardOf, type TransferOptions } from "./sharding.js";

/** Creates a run that this process will execute, noting where it is to go. */
export async function createLocalRun(
  store: Store,
  config: Config,
  given: RunRequest,
  options: TransferOptions = {},
): Promise<string> {
  const { publish, bundle } = options;
  if (options.shard === undefined && publish === undefined && bundle === undefined) {
    return createRun(store, config, given);
  }
  const comparison = chooseComparison(config, given.comparison);
  const { id, ...sharding } = shardOf(comparison, given, options);
  const { prepareToSend } = await import("./deliver.js");
  const request = { ...given, ...sharding, ...(await prepareToSend(config, comparison, given, publish)) };
  return inTransaction(store, () => {
    const runId = createRun(store, config, request);
    saveDelivery(store, runId, { id, publish, bundle: bundle && resolve(bundle) });
    return runId;
  });
}

/** Executes or resumes the run, and then publishes or bundles it if that was asked for. */
export async function completeLocalRun(
  store: Store,
  config: Config,
  runId: string,
  watcher: Watcher = {},
): Promise<Completed> {
  requireRun(store, runId);
  const report = await executeOwned(store, config, runId, watcher).catch((error) => {
    throw isDiskFull(error) ? new UsageError(`${DISK_FULL}\nThen go on with: ledgerdiff resume ${runId}`) : error;
  });
  const delivery = findDelivery(store, runId);
  if (report.run.status !== "finished" || !(delivery?.publish || delivery?.bundle)) return { report };
  const { deliver } = await import("./deliver.js");
  return deliver(store, config, report, delivery, watcher);
}

export function latestInterruptedRun(store: Store): string {
  const runId = unendedLocalRuns(store).findLast((id) => !isOwned(store, id));
  if (runId === undefined) throw new UsageError("This database has no interrupted run. Name a run, or check --db.");
  return runId;
}
