import type { Command } from "commander";
import { type ProjectOptions, usingExistingStore, withProject } from "../../options.js";
import { wholeNumber } from "../../parsers.js";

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
