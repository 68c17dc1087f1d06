import { type Example, type Finding, isFailing } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { Block } from "./blocks.js";
import { exampleBlocks } from "./example-blocks.js";
import { type CommandOptions, findingBlocks, findingHeadline } from "./finding-blocks.js";
import { findingsTable, nextSteps, runBlocks, verdictTone } from "./run-blocks.js";
import { layOut, type Screen } from "./terminal-layout.js";
import { describeVerdict } from "./wording.js";

export type TerminalOptions = Partial<Screen> & CommandOptions;

const FINDINGS_IN_FULL_MAX = 10;
/** Longer lines are hard to read, however wide the window. */
const WIDTH_MAX = 120;

/** Also for a command's own output, so that it is escaped and laid out as reports are. */
export function renderBlocks(blocks: Block[], { color = false, width }: TerminalOptions = {}): string {
  return layOut(blocks, { color, width: Math.min(width || 100, WIDTH_MAX) });
}

function headedFinding(finding: Finding, prefix: string, casesRun: number, options: CommandOptions): Block[] {
  const tone = finding.kind === "question" ? "warning" : "bad";
  return [
    { kind: "heading", text: prefix + findingHeadline(finding), tone: isFailing(finding) ? tone : undefined },
    ...findingBlocks(finding, casesRun, options),
  ];
}

/** The failing findings in full, then the summary: the end is what stays on the screen. */
export function renderTerminal(report: Report, options: TerminalOptions = {}): string {
  const { findings, totals } = report;
  const failing = findings.filter(isFailing);
  const inFull = failing.slice(0, FINDINGS_IN_FULL_MAX);
  const cut = `The first ${inFull.length} failing findings are shown in full above; --json has them all.`;
  const blocks: Block[] = [
    ...inFull.flatMap((finding) => headedFinding(finding, `${findings.indexOf(finding) + 1}. `, totals.cases, options)),
    { kind: "heading", text: "Summary" },
    ...runBlocks(report),
    ...findingsTable(findings),
    ...(failing.length > inFull.length ? [{ kind: "text", text: cut } as const] : []),
    ...nextSteps(report, options),
    { kind: "heading", text: describeVerdict(report), tone: verdictTone(report) },
  ];
  return renderBlocks(blocks, options);
}

/** `casesRun`, the size of the run that found it, lets its count be given as a share. */
export function renderFinding(finding: Finding, options: TerminalOptions & { casesRun?: number } = {}): string {
  return renderBlocks(headedFinding(finding, "", options.casesRun ?? 0, options), options);
}

export function renderExample(example: Example, options: TerminalOptions = {}): string {
  return renderBlocks(exampleBlocks(example), options);
}
