import { closeSync, fstatSync, openSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import Database from "better-sqlite3";
import { fileError } from "../base/json-file.js";
import { UsageError } from "../base/usage-error.js";
import { fileBehind, scratchFolder, writing } from "../base/whole-file.js";

// A lock is SQLite's, on an empty file. The operating system frees it the moment its holder dies, and never before. A
// lease could run out under a busy owner, and a process id can be reused or belong to another container.

export const LOCK_WAIT_MS = 30_000;

/** Returns what releases the lock, or undefined if it is still held after the wait. */
export function takeLock(lockPath: string, waitMs: number): (() => void) | undefined {
  const lock = new Database(lockPath, { timeout: waitMs });
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return () => void lock.close();
}

/** Does `work` while no other process does the same for this file, under any of its names. Its folder must exist. */
export function whileLocked<T>(path: string, work: () => T): T {
  const file = fileBehind(path);
  if (!file) return work();
  const lockPath = join(scratchFolder(file), `.${basename(file)}.ledgerdiff-lock`);
  for (;;) {
    // Each holder removes the lock's file, so those who waited for that one start again. Keeping it open here stops a
    // later file from getting its number.
    const awaited = writing(lockPath, () => openSync(lockPath, "a"));
    const isCurrent = () => statSync(lockPath, { throwIfNoEntry: false })?.ino === fstatSync(awaited).ino;
    let release: (() => void) | undefined;
    try {
      try {
        release = takeLock(lockPath, LOCK_WAIT_MS);
      } catch (error) {
        if (isCurrent()) throw fileError("write", lockPath, error);
      }
      if (!isCurrent()) continue;
      if (!release) {
        throw new UsageError(`Another process has held ${path} for ${LOCK_WAIT_MS / 1000} s. End it, or try again.`);
      }
      try {
        return work();
      } finally {
        remove(lockPath);
      }
    } finally {
      release?.();
      closeSync(awaited);
    }
  }
}

function remove(lockPath: string): void {
  try {
    rmSync(lockPath);
  } catch {
    // Windows keeps a file that is open. The next holder uses it again.
  }
}
