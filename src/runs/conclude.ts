import type { Report } from "../checks/report.js";
import type { Tally } from "../checks/tally.js";
import { ENDING_NOTES_MAX, endingNotes } from "../checks/world/ending-notes.js";
import type { Comparison } from "../config/config.js";
import { assembleFindings } from "../diagnosis/assemble.js";
import { fixedFindings } from "../diagnosis/fixed.js";
import type { Inquiry } from "../diagnosis/inquiry.js";
import { carryOverCycles, leadsOf, unseenDifferences } from "../diagnosis/leads.js";
import { brokenPins, type Regression } from "../diagnosis/regression.js";
import { dimensions } from "../policy/dimensions.js";
import type { Knowledge } from "../rulings/knowledge.js";
import type { Rulebook } from "../rulings/rulebook.js";
import type { Store } from "../store/database.js";
import type { RunPlan } from "../store/run-plan.js";
import { latestRun, reportOf, requireRun } from "../store/runs.js";
import { finishRun, settle } from "./finish.js";
import type { Sweep } from "./recording/sweep.js";
import { firstCases } from "./stored-cases.js";
import { agentReports, notesOf, propertyResults, reasonsOf } from "./summary.js";

/** A run whose cases have all been judged. */
export interface Judged {
  store: Store;
  runId: string;
  plan: RunPlan;
  comparison: Comparison;
  known: Rulebook & Knowledge;
  inquiry: Inquiry;
  sweep: Sweep;
  regression: Regression;
  tally: Tally;
}

/** Turns a tally into findings with small examples, and stores the report. */
export async function conclude(judged: Judged, startedMs: number): Promise<Report> {
  const { store, runId, plan, comparison, known, inquiry, sweep, regression, tally } = judged;
  const isComplete = tally.totals.cases === plan.cases;
  const unseen = await unseenDifferences(inquiry, tally);
  const replayed = regression.findings.flatMap((row) => row.replayed);
  // A run of the user's own cases is about those cases: what only a made-up one shows is a note.
  const others = plan.casesFile
    ? regression.ruled
    : [...regression.ruled, ...replayed, ...unseen, ...(await carryOverCycles(inquiry))];
  const leads = [...leadsOf(inquiry, sweep, tally, others), ...brokenPins(inquiry, regression)];
  const assembled = await assembleFindings(inquiry, plan, leads, tally);
  const seen = assembled.map(({ finding }) => finding);
  const findings = [
    ...seen,
    ...(isComplete ? await fixedFindings(inquiry, regression, known, seen, tally.totals) : []),
  ];

  const { lens, caller } = inquiry;
  const agents = agentReports(lens, tally, findings);
  const notes = notesOf(lens, tally, findings, known.live);
  for (const { cause } of leadsOf(inquiry, sweep, { ...tally, buckets: new Map() }, unseen).map(
    ({ bucket }) => bucket,
  )) {
    if (cause.kind !== "question" || findings.some(({ dimension }) => dimension === cause.dimension)) continue;
    notes.push(
      `The agents also differ on a question that none of these cases raises: ${dimensions[cause.dimension].question}`,
    );
  }
  if (plan.casesFile && plan.cases <= ENDING_NOTES_MAX) {
    notes.push(...endingNotes(plan.agents, firstCases(store, runId, plan.cases)));
  }
  const row = requireRun(store, runId);
  const { cases: _, ...extraCalls } = caller?.calls ?? { cases: 0, regression: 0, probes: 0, shrinking: 0 };
  const draft: Report = {
    ...reportOf(row),
    reasons: reasonsOf({ plan, comparison, tally, agents, regression, stopped: caller?.stopped }),
    notes,
    totals: tally.totals,
    agents,
    properties: propertyResults(lens, comparison, tally),
    findings,
    extraCalls,
  };
  if (plan.agents.some(({ provider }) => provider)) {
    const { summariseProviders } = await import("../providers/summarise.js");
    const previous =
      latestRun(store, { comparison: comparison.name, before: row.number, onMain: true })?.report ?? undefined;
    const scores = tally.scores.toSorted((a, b) => a.caseNumber - b.caseNumber);
    draft.providers = summariseProviders(plan.agents, scores, previous);
  }

  const report = settle(store, comparison, plan, ended(draft, "finished", startedMs));
  const byFinding = <T>(read: (one: (typeof assembled)[number]) => T) =>
    Object.fromEntries(assembled.map((one) => [one.finding.id, read(one)]));
  finishRun(store, plan, report, {
    analysis: inquiry.analysis,
    scenarios: byFinding(({ scenarios }) => scenarios),
    mismatches: byFinding(({ bucket }) => bucket.mismatches.slice(0, comparison.mismatchesMax)),
  });
  // As it was stored, so that callers see the same report now and later.
  return reportOf(requireRun(store, runId));
}

export function ended(report: Report, status: Report["run"]["status"], startedMs: number, error?: string): Report {
  const times = { finishedAt: new Date().toISOString(), durationMs: Math.round(performance.now() - startedMs) };
  return { ...report, run: { ...report.run, status, ...times, error } };
}
