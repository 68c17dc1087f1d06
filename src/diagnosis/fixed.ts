import { cleanRerunsNeeded } from "../base/statistics.js";
import type { Finding } from "../checks/finding.js";
import type { Totals } from "../checks/report.js";
import type { Knowledge } from "../rulings/knowledge.js";
import type { Recorded } from "../world/observation.js";
import { findingId } from "./describe.js";
import type { Inquiry } from "./inquiry.js";
import type { Regression } from "./regression.js";

const RERUNS_MAX = { free: 2000, paid: 20 };

/** Every agent answered, and nothing went wrong that could be the same fault in another guise, or be hiding it. */
export function passes(inquiry: Inquiry, finding: Finding, recorded: Recorded): boolean {
  const { hits, readings } = inquiry.judge.judge(recorded);
  const agent = inquiry.standard.agents.findIndex(({ name }) => name === finding.agent);
  const isApart = ({ cause }: (typeof hits)[number]) => {
    if (findingId(finding.comparison, finding.agents, cause) === finding.id) return false;
    if (cause.kind === "question" || cause.kind === "ruling") return cause.dimension !== finding.dimension;
    return (
      (agent >= 0 && (cause.agent ?? agent) !== agent) || (cause.kind === "violation" && finding.kind === "violation")
    );
  };
  return hits.every(isApart) && readings.every((reading, place) => reading || (agent >= 0 && place !== agent));
}

/** A fault that comes and goes needs enough clean answers that it would have shown by now. */
async function hasStayedAway(inquiry: Inquiry, { finding, scenarios }: Regression["findings"][number], clean: number) {
  const isFlaky = finding.kind === "unstable" || (finding.kind === "violation" && !finding.shrunk);
  const lacking = isFlaky ? cleanRerunsNeeded(Math.max(finding.rate, 1e-6)) - clean : 0;
  if (lacking <= 0) return true;
  if (lacking > RERUNS_MAX[inquiry.isPaid() ? "paid" : "free"]) return false;
  const [reruns] = await inquiry.ask(scenarios.slice(0, 1), {
    purpose: "regression",
    trials: lacking,
    firstTrial: 1000,
  });
  return reruns !== undefined && passes(inquiry, finding, reruns);
}

const asFixed = (finding: Finding): Finding => ({
  ...finding,
  status: "fixed",
  cases: 0,
  rate: 0,
  firstCase: null,
  shrinkCalls: 0,
  stake: [],
});

/** The earlier findings that this run didn't meet, and whose stored cases were replayed and passed. */
export async function fixedFindings(
  inquiry: Inquiry,
  regression: Regression,
  known: Knowledge,
  seen: Finding[],
  totals: Totals,
): Promise<Finding[]> {
  const isAwaited = ({ status, finding }: Knowledge["findings"][number]) =>
    status !== "fixed" && status !== "ruled" && !seen.some(({ id }) => id === finding.id);
  const isRuled = ({ kind, dimension = "" }: Finding) =>
    kind === "question" && inquiry.lens.agents.every(({ ruled }) => dimension in ruled);
  const fixed: Finding[] = [];
  for (const row of regression.findings.filter((one) => isAwaited(one) && !isRuled(one.finding))) {
    // The ids of findings name agents, not places, but the judge works in this run's order.
    const finding = { ...row.finding, agents: inquiry.standard.agents.map(({ name }) => name) };
    if (!row.replayed.every((recorded) => passes(inquiry, finding, recorded))) continue;
    if (await hasStayedAway(inquiry, { ...row, finding }, totals.matched + totals.mismatched))
      fixed.push(asFixed(finding));
  }
  for (const { finding } of known.findings.filter(isAwaited)) {
    const pin =
      finding.property === "pinned-case" && regression.pins.find(({ ruling }) => ruling.id === finding.rulingId);
    const place = inquiry.standard.agents.findIndex(({ name }) => name === finding.agent);
    if (pin && pin.recorded?.observations[place]?.[0]?.outcome === "answered") fixed.push(asFixed(finding));
  }
  return fixed;
}
