import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { UsageError } from "../base/usage-error.js";
import type { Store } from "./database.js";

/** Copies one consistent moment of the database, while others go on writing. The file appears whole or not at all. */
export function backUp(store: Store, path: string): void {
  if (existsSync(path)) throw new UsageError(`${path} exists, and a backup never overwrites. Name a new file.`);
  const partial = `${path}.${process.pid}.partial`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    // SQLite's page-by-page backup starts again at every write, so it might never end beside a run.
    store.$client.prepare("vacuum into ?").run(partial);
    renameSync(partial, path);
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw new UsageError(`Can't write the backup ${path}: ${(error as Error).message}. Choose another place.`);
  }
}
