import { wilson } from "../base/statistics.js";
import { type Finding, isFailing, type Mismatch } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { Comparison } from "../config/config.js";
import type { Knowledge } from "../rulings/knowledge.js";
import type { Rulebook } from "../rulings/rulebook.js";
import type { Ruling } from "../rulings/ruling.js";
import { deleteCalls } from "../store/chunks.js";
import { inTransaction, type Store } from "../store/database.js";
import { findFinding, saveFinding, saveMismatches, setFindingStatus } from "../store/findings.js";
import type { RunDetails, RunPlan } from "../store/run-plan.js";
import { saveReport } from "../store/runs.js";
import { rulebookOf } from "./knowledge.js";

const percent = (share: number) => `${Number((share * 100).toPrecision(2))}%`;

/** Why an acceptance no longer covers its finding. The rate must be over the ceiling by more than chance. */
function lapseOf(
  { until, ceiling }: Extract<Ruling, { kind: "acceptance" }>,
  finding: Finding,
  cases: number,
): string | undefined {
  if (Date.parse(until) <= Date.now()) return `Its acceptance expired on ${until.slice(0, 10)}.`;
  if (cases > 0 && wilson(Math.round(finding.rate * cases), cases)[0] > ceiling.rate) {
    return `It now affects ${percent(finding.rate)} of cases, and was accepted up to ${percent(ceiling.rate)}.`;
  }
  const { amount, share } = finding.largest;
  if (ceiling.amount !== undefined && amount > ceiling.amount) {
    return `It now reaches ${amount} minor units on one case, and was accepted up to ${ceiling.amount}.`;
  }
  if (ceiling.share !== undefined && share > ceiling.share) {
    return `It now reaches ${percent(share)} of a plan's price, and was accepted up to ${percent(ceiling.share)}.`;
  }
  return undefined;
}

function withStatus(found: Finding, known: Rulebook & Knowledge, plan: RunPlan, cases: number): Finding {
  const { lapsed: _, inBaseline: __, ...finding } = found;
  const before = known.findings.find((row) => row.finding.id === finding.id)?.status;
  if (finding.status === "fixed") return finding;

  const roles = plan.agents.filter(({ name }) => name in (finding.answers ?? {})).map(({ role }) => role);
  const decision = known.live.findLast(
    (ruling) => ruling.kind === "decision" && ruling.dimension === finding.dimension,
  );
  const isAnswered = roles.length > 0 && roles.every((role) => (finding.dimension ?? "") in known.ruled[role]);
  if (finding.kind === "question" && isAnswered) return { ...finding, status: "ruled", rulingId: decision?.id };

  const rulingId = finding.property === "pinned-case" ? finding.rulingId : isAnswered ? decision?.id : undefined;
  const acceptance = known.live.findLast((ruling) => ruling.kind === "acceptance" && ruling.findingId === finding.id);
  const lapsed = acceptance?.kind === "acceptance" ? lapseOf(acceptance, finding, cases) : undefined;
  if (acceptance && !lapsed) return { ...finding, status: "accepted", rulingId: rulingId ?? acceptance.id };

  const status = before === "fixed" || before === "regressed" ? "regressed" : "open";
  const inFile = plan.baseline?.some(
    (other) => other.id === finding.id && other.status !== "fixed" && !(lapsed && other.status === "accepted"),
  );
  const onMainToo = !plan.onMain && (before === "open" || before === "regressed");
  return { ...finding, status, rulingId, lapsed, inBaseline: inFile || onMainToo || undefined };
}

/** Gives each finding its status, and the run its verdict, under the rulings that stand and the main branch's findings. */
export function settle(store: Store, comparison: Comparison, plan: RunPlan, report: Report): Report {
  const known = rulebookOf(store, comparison, plan);
  const findings = report.findings.map((finding) => withStatus(finding, known, plan, report.totals.cases));
  // A question that was asked before stays in view, as answered, while an agent still breaks the answer.
  for (const { finding } of known.findings) {
    const breach = findings.find(
      (one) => one.kind === "violation" && one.status !== "fixed" && one.dimension === finding.dimension,
    );
    if (finding.kind !== "question" || !breach || findings.some(({ id }) => id === finding.id)) continue;
    const { cases, rate, firstCase, stake, stakeAgent } = breach;
    const answered = withStatus(
      { ...finding, status: "open", cases, rate, firstCase, stake, stakeAgent, shrinkCalls: 0 },
      known,
      plan,
      0,
    );
    if (answered.status === "ruled") findings.push(answered);
  }
  findings.sort((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  const verdict = findings.some(isFailing) ? "fail" : report.reasons.length > 0 ? "inconclusive" : "pass";
  return { ...report, verdict, findings };
}

/** Stores a settled report. A run of the main branch also moves each finding's life on. */
export function finishRun(
  store: Store,
  plan: RunPlan,
  report: Report,
  details: RunDetails & { mismatches?: Record<string, Mismatch[]> } = { scenarios: {} },
): void {
  const { mismatches = {}, ...kept } = details;
  const { id: runId, finishedAt, createdAt, status: runStatus } = report.run;
  const seenAt = finishedAt ?? createdAt;
  inTransaction(store, () => {
    saveReport(store, report, kept);
    deleteCalls(store, runId);
    for (const [findingId, rows] of Object.entries(mismatches)) saveMismatches(store, runId, findingId, rows);
    for (const finding of plan.onMain && runStatus === "finished" ? report.findings : []) {
      const { id, comparison, status, example } = finding;
      const scenarios = kept.scenarios[id];
      if (!scenarios && findFinding(store, id)) {
        setFindingStatus(store, id, status);
        continue;
      }
      const seen = { firstRunId: runId, firstSeenAt: seenAt, lastRunId: runId, lastSeenAt: seenAt };
      const cases = scenarios ?? [{ case: example.case, schedule: example.schedule }];
      saveFinding(store, { id, comparison, status, ...seen, finding, scenarios: cases });
    }
  });
}
