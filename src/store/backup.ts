import { existsSync } from "node:fs";
import { UsageError } from "../base/usage-error.js";
import { Draft } from "../base/whole-file.js";
import type { Store } from "./database.js";

/** Copies one consistent moment of the database, while others go on writing. The file appears whole or not at all. */
export function backUp(store: Store, path: string): void {
  if (existsSync(path)) throw new UsageError(`${path} exists, and a backup never overwrites. Name a new file.`);
  const draft = new Draft(path);
  try {
    // SQLite's page-by-page backup starts again at every write, so it might never end beside a run.
    store.$client.prepare("vacuum into ?").run(draft.path);
  } catch (error) {
    draft.discard();
    throw new UsageError(`Can't write the backup ${path}: ${(error as Error).message}. Choose another place.`);
  }
  draft.keep();
}
