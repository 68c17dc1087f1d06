import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { Store } from "./database.js";
import { hasEnded, runStatus } from "./jobs.js";

// A run belongs to whoever holds the lock on an empty SQLite file beside the database. The operating system frees it
// the moment its holder dies, and never before. A lease could run out under a busy owner, and a process id can be
// reused or belong to another container.

const lockFolder = (store: Store) => `${realpathSync(store.$client.name)}-locks`;
const lockPath = (store: Store, runId: string) => join(lockFolder(store), encodeURIComponent(runId));

/** Returns what releases the run, or undefined if it is held. */
export function lockRun(store: Store, runId: string, waitMs = 0): (() => void) | undefined {
  if (store.$client.memory) return () => {};
  mkdirSync(lockFolder(store), { recursive: true });
  const path = lockPath(store, runId);
  const lock = new Database(path, { timeout: waitMs });
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return () => {
    lock.close();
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
