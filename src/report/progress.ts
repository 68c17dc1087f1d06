import type { Report } from "../checks/report.js";
import { counted, formatCount, formatDuration } from "./wording.js";

export interface Progress {
  update(report: Pick<Report, "run" | "totals">): void;
  /** Leaves the line empty for whatever is printed next. */
  clear(): void;
}

interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

const REDRAW_MS = 100;
/** Often enough that a CI job isn't taken for hung, and rarely enough that a short run prints nothing. */
const LOG_MS = 30_000;
const BAR_WIDTH = 20;
const ERASE_LINE = "\r\u001b[K";

/** One line that is redrawn on a terminal; anywhere else, a plain line now and then. */
export function createProgress(output: Output, now = () => performance.now()): Progress {
  const startedAt = now();
  let shownAt = output.isTTY ? Number.NEGATIVE_INFINITY : startedAt;
  let casesAtStart: number | undefined;
  let drawn = false;
  return {
    update({ run, totals }) {
      // Shards are dealt whole chunks, so one may get more than an even share.
      const planned = run.shard
        ? Math.max(totals.cases, Math.ceil(run.casesPlanned / run.shard.count))
        : run.casesPlanned;
      const recorded = !run.shard && planned > 0 && totals.cases >= planned;
      casesAtStart ??= totals.cases;
      // The last update is always drawn: it stays up for as long as shrinking takes.
      if (now() - shownAt < (output.isTTY ? REDRAW_MS : LOG_MS) && !(recorded && output.isTTY)) return;
      shownAt = now();
      const msPerCase = (shownAt - startedAt) / (totals.cases - casesAtStart);
      const line = [
        planned > 0 ? `${formatCount(totals.cases)} of ${counted(planned, "case")}` : counted(totals.cases, "case"),
        totals.mismatched > 0 && `${formatCount(totals.mismatched)} mismatched`,
        totals.errored > 0 && `${formatCount(totals.errored)} errored`,
        recorded
          ? "naming the causes"
          : planned > 0 &&
            Number.isFinite(msPerCase) &&
            `about ${formatDuration(msPerCase * (planned - totals.cases))} left`,
      ]
        .filter(Boolean)
        .join(", ");
      if (!output.isTTY) return void output.write(`${line}\n`);
      const filled = planned > 0 ? Math.min(BAR_WIDTH, Math.floor((BAR_WIDTH * totals.cases) / planned)) : 0;
      // A line that wrapped could not be erased.
      output.write(
        ERASE_LINE + `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${line}`.slice(0, (output.columns || 80) - 1),
      );
      drawn = true;
    },
    clear() {
      if (drawn) output.write(ERASE_LINE);
      drawn = false;
    },
  };
}
