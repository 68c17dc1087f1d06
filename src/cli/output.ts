import type { Command } from "commander";
import { shellWord } from "../base/shell-word.js";
import { formatJson } from "../base/visible.js";
import { prepareToWrite, writeWhole } from "../base/whole-file.js";
import type { Report } from "../checks/report.js";
import type { Block } from "../report/blocks.js";
import type { TerminalOptions } from "../report/terminal.js";
import type { Watcher } from "../runs/execute-owned.js";
import { Exit, exitCodes, interruption } from "./exit.js";
import { printJson, withJson } from "./json-output.js";
import type { ProjectOptions } from "./options.js";

export interface OutputOptions extends ProjectOptions {
  json?: boolean;
  report?: string;
  junit?: string;
  markdown?: string;
}

/** Adds the options that `printReport` obeys. */
export function withReports(command: Command): Command {
  return withJson(command, "the report")
    .option("--report <file>", "also write the report as JSON for --baseline, without customers' ids")
    .option("--junit <file>", "also write the report as JUnit XML")
    .option("--markdown <file>", "also write the report as Markdown")
    .hook("preAction", () => {
      const { report, junit, markdown } = command.opts<OutputOptions>();
      for (const path of [report, junit, markdown]) if (path !== undefined) prepareToWrite(path);
    });
}

/** The user's own --config and --db, to append to a command that we suggest. */
export function projectFlags({ config, db }: ProjectOptions): string {
  return (config ? ` --config ${shellWord(config)}` : "") + (db ? ` --db ${shellWord(db)}` : "");
}

export function screen(options: ProjectOptions): TerminalOptions {
  const { stdout } = process;
  const flags = options.db !== ":memory:" && projectFlags(options);
  return { color: stdout.isTTY === true && stdout.hasColors(), width: stdout.columns, flags };
}

/** Prints a command's result: the value itself with --json, and otherwise the blocks. */
export async function print(options: OutputOptions, value: unknown, blocks: () => Block[]): Promise<void> {
  if (options.json) return printJson(value);
  const { renderBlocks } = await import("../report/terminal.js");
  process.stdout.write(renderBlocks(blocks(), screen(options)));
}

/**
 * Prints and writes the report as the options ask, and sets the exit code from its verdict. The findings of a run that
 * is `onService` are not in this machine's database, so no command is suggested for them.
 */
export async function printReport(
  { report, notice }: { report: Report; notice?: string },
  options: OutputOptions,
  onService = false,
): Promise<void> {
  const layout = { ...screen(options), ...(onService && { flags: false as const }) };
  if (options.json) await printJson(report);
  else process.stdout.write((await import("../report/terminal.js")).renderTerminal(report, layout));
  if (options.report) {
    const { anonymousReport } = await import("../rulings/anonymous.js");
    writeWhole(options.report, formatJson(anonymousReport(report)));
  }
  if (options.junit) writeWhole(options.junit, (await import("../report/junit.js")).renderJunit(report, layout));
  if (options.markdown) {
    writeWhole(options.markdown, (await import("../report/markdown.js")).renderMarkdown(report, layout));
  }
  if (notice) console.error(notice);
  const isRecordedShard = report.run.shard !== undefined && report.run.status === "finished";
  process.exitCode = exitCodes[report.verdict ?? (isRecordedShard ? "pass" : "inconclusive")];
}

/** Shows progress while `work` goes on. A signal aborts it, and the command then ends with `whenInterrupted`. */
export async function watching<T>(
  work: (watcher: Required<Watcher>) => Promise<T>,
  whenInterrupted = "Interrupted.",
): Promise<T> {
  const signal = interruption();
  const progress = (await import("../report/progress.js")).createProgress(process.stderr);
  try {
    return await work({ signal, onProgress: progress.update });
  } catch (error) {
    throw signal.aborted ? new Exit(signal.reason.code, whenInterrupted) : error;
  } finally {
    progress.clear();
  }
}

export function resumeAdvice(runId: string, options: ProjectOptions): string | undefined {
  if (options.db === ":memory:") return undefined;
  return `Interrupted. What was recorded is kept. Go on with: ledgerdiff resume ${runId}${projectFlags(options)}`;
}
