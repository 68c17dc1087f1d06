import { existsSync } from "node:fs";
import type { Command } from "commander";
import { UsageError } from "../../../ledger/usage-error.js";
import type { Store } from "../../../store/database.js";
import { type ProjectOptions, readConfig, usingStore, wholeNumber, withProject } from "../../options.js";

/** A mistyped --db would otherwise be created, and its empty backup called a success. */
async function usingExistingStore(options: ProjectOptions, work: (store: Store) => Promise<void>): Promise<void> {
  const db = options.db ?? (await readConfig(options)).database;
  if (!existsSync(db)) throw new UsageError(`There is no database at ${db}. Check --db.`);
  await usingStore({ db }, work);
}

export function register(program: Command): void {
  withProject(program.command("backup <file>").description("copy the database, even while it is in use")).action(
    (file: string, options: ProjectOptions) =>
      usingExistingStore(options, async (store) => {
        (await import("../../../store/backup.js")).backUp(store, file);
        console.log(`Backed up to ${file}.`);
      }),
  );

  withProject(program.command("prune").description("remove old runs; rulings, findings and their cases stay"))
    .option("--keep-days <n>", "keep the runs of this many days", wholeNumber(0), 90)
    .option("--dry-run", "only count them")
    .action((options: ProjectOptions & { keepDays: number; dryRun?: boolean }) =>
      usingExistingStore(options, async (store) => {
        const { deleteRun, prunableRuns } = await import("../../../store/prune.js");
        const { counted } = await import("../../../report/wording.js");
        const ids = prunableRuns(store, options.keepDays);
        if (!options.dryRun) for (const id of ids) await deleteRun(store, id);
        console.log(`${options.dryRun ? "Would remove" : "Removed"} ${counted(ids.length, "run")}.`);
      }),
    );
}
