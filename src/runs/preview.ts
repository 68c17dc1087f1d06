import { isFailing } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { Comparison, Config } from "../config/config.js";
import { assembleFindings } from "../diagnosis/assemble.js";
import { fitAgents } from "../diagnosis/fit-agents.js";
import { EVIDENCE_CASES, Inquiry } from "../diagnosis/inquiry.js";
import { leadsOf } from "../diagnosis/leads.js";
import { brokenPins } from "../diagnosis/regression.js";
import type { Knowledge } from "../rulings/knowledge.js";
import { liveRulings, overlaps } from "../rulings/rulebook.js";
import type { Ruling } from "../rulings/ruling.js";
import type { Store } from "../store/database.js";
import { findFinding } from "../store/findings.js";
import { latestRun, type RunRow } from "../store/runs.js";
import { settle } from "./finish.js";
import { knowledgeOf, rulebookOf, standardOf } from "./knowledge.js";
import type { Preview } from "./library-types.js";
import { Sweep } from "./recording/sweep.js";
import { firstCases } from "./stored-cases.js";

/** Enough to show what a ruling does, and quick enough to follow a reviewer's clicks. */
const PREVIEW_CASES = 10_000;

/** What a ruling would change, worked out from stored observations. No agent is called, and nothing is stored. */
export async function previewRuling(store: Store, config: Config, ruling: Ruling): Promise<Preview> {
  const preview: Preview = { settles: [], newlyFails: [], runs: [] };
  for (const comparison of Object.values(config.comparisons)) {
    if ((ruling.comparison ?? comparison.name) !== comparison.name) continue;
    const filter = { comparison: comparison.name };
    const onlyOnBranch = ruling.findingId && !findFinding(store, ruling.findingId) ? ruling.findingId : undefined;
    const run =
      (onlyOnBranch && latestRun(store, { ...filter, reporting: onlyOnBranch })) ||
      (latestRun(store, { ...filter, onMain: true }) ?? latestRun(store, filter));
    if (!run?.report) continue;

    const now = knowledgeOf(store, comparison);
    // It is previewed as it would have to be saved: in place of those that stand on the same matter.
    const supersedes = [
      ...ruling.supersedes,
      ...liveRulings(now.rulings).flatMap((other) => (overlaps(ruling, other) ? other.id : [])),
    ];
    const before = await judgeAgain(store, comparison, run, run.report, now);
    const after = await judgeAgain(store, comparison, run, run.report, {
      ...now,
      rulings: [...now.rulings, { ...ruling, supersedes }],
    });
    const failingOnlyIn = (one: Report, other: Report) =>
      one.findings.filter(
        (finding) => isFailing(finding) && !other.findings.some((same) => same.id === finding.id && isFailing(same)),
      );
    preview.settles.push(...failingOnlyIn(before, after));
    preview.newlyFails.push(...failingOnlyIn(after, before));
    preview.runs.push({
      id: run.id,
      comparison: comparison.name,
      casesJudged: after.totals.cases,
      cases: run.totals.cases,
    });
  }
  return preview;
}

async function judgeAgain(
  store: Store,
  comparison: Comparison,
  run: RunRow,
  report: Report,
  authority: Knowledge,
): Promise<Report> {
  const plan = { ...run.plan, authority, baseline: undefined, shard: undefined, onMain: true };
  const known = rulebookOf(store, comparison, plan);
  const inquiry = new Inquiry(
    standardOf(plan, comparison, known),
    comparison.properties,
    undefined,
    run.details?.analysis,
  );
  if (!run.details?.analysis) {
    inquiry.evidence = firstCases(store, run.id, EVIDENCE_CASES);
    await fitAgents(inquiry, []);
  }
  const sweep = new Sweep({ store, runId: run.id, plan, comparison: { ...comparison, mismatchesMax: 0 } });
  const tally = await sweep.pass(inquiry.lens, PREVIEW_CASES);

  // The run's examples stand in for the cases that a pin names, and for findings too rare to be among those judged.
  const examples = report.findings
    .filter(({ status }) => status !== "fixed" && status !== "ruled")
    .map(({ example }) => ({
      ...example,
      observations: plan.agents.map(({ name }) =>
        Object.hasOwn(example.observations, name) ? [example.observations[name] ?? []].flat() : [],
      ),
    }));
  const pins = known.live
    .filter((ruling) => ruling.kind === "pin")
    .map((ruling) => ({ ruling, recorded: examples.find((one) => one.case.id === ruling.example.case.id) }));
  const leads = [...leadsOf(inquiry, sweep, tally, examples), ...brokenPins(inquiry, { pins })];
  const findings = (await assembleFindings(inquiry, plan, leads, tally)).map(({ finding }) => finding);
  return settle(store, comparison, plan, { ...report, totals: tally.totals, findings });
}
