import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "./database.js";
import { takeLock } from "./file-lock.js";
import { hasEnded, runStatus } from "./jobs.js";

// A run belongs to whoever holds the lock on its file, in a folder beside the database.

const lockFolder = (store: Store) => `${realpathSync(store.$client.name)}-locks`;
const lockPath = (store: Store, runId: string) => join(lockFolder(store), encodeURIComponent(runId));

/** Returns what releases the run, or undefined if it is held. */
export function lockRun(store: Store, runId: string, waitMs = 0): (() => void) | undefined {
  if (store.$client.memory) return () => {};
  mkdirSync(lockFolder(store), { recursive: true });
  const path = lockPath(store, runId);
  const release = takeLock(path, waitMs);
  if (!release) return undefined;
  return () => {
    release();
    // While a run may still be claimed its file must stay, or two claimants could each lock a file of their own.
    if (hasEnded(runStatus(store, runId) ?? "finished")) rmSync(path, { force: true });
  };
}

/** Whether a living process is executing the run. One that is `running` and not owned was interrupted. */
export function isOwned(store: Store, runId: string): boolean {
  if (store.$client.memory || !existsSync(lockPath(store, runId))) return false;
  const release = lockRun(store, runId);
  release?.();
  return !release;
}
