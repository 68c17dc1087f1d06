import { cleanRerunsNeeded } from "../base/statistics.js";
import { anonymous } from "../cases/anonymous.js";
import { FLOATING_POINT, type Hit, isShared } from "../checks/cause.js";
import type { Finding } from "../checks/finding.js";
import type { Totals } from "../checks/report.js";
import { propertyOfPart } from "../checks/world/kept.js";
import type { Dimension } from "../policy/dimensions.js";
import type { Known } from "../rulings/knowledge.js";
import type { Recorded } from "../world/observation.js";
import { findingId } from "./describe.js";
import type { Inquiry } from "./inquiry.js";
import type { Regression } from "./regression.js";

/** What became of an earlier finding that the run didn't meet. */
export type Recheck = { finding: Finding } & (
  | { result: "passed" }
  /** Its cases have another finding, which may be the same fault in another guise. */
  | { result: "hidden"; by: string }
  | { result: "unanswered" }
  /** It still shows on its stored cases, or comes and goes too seldom to be told gone. */
  | { result: "stands" }
);

const RERUNS_MAX = { free: 2000, paid: 20 };
/** Taken for the rate of a fault that comes and goes and was seen on a replayed case alone. */
const RATE_ON_ITS_CASE = 0.25;

/** Whether the agent at fault still gives the example the answer that it was faulted for. */
function answersAsBefore(inquiry: Inquiry, { agent, example }: Finding, replayed: Recorded[]): boolean {
  const before = agent === undefined ? undefined : example?.amounts?.[agent];
  const recorded = before && replayed.find((one) => anonymous(one.case).id === anonymous(example.case).id);
  const place = inquiry.standard.agents.findIndex(({ name }) => name === agent);
  const now = recorded && inquiry.judge.judge(recorded).readings[place]?.observed;
  return !now || (now.credit === before?.credit && now.charge === before.charge);
}

/** What a finding's stored cases come to today. */
export function recheck(inquiry: Inquiry, finding: Finding, replayed: Recorded[]): Recheck {
  const names = inquiry.standard.agents.map(({ name }) => name);
  const agent = names.indexOf(finding.agent ?? "");
  const isOfLedger = finding.kind === "violation" && !finding.dimension && finding.property !== FLOATING_POINT;
  const isOfKeeping = Object.values<string | undefined>(propertyOfPart).includes(finding.property);
  const idOf = ({ cause }: Hit) => findingId(finding.comparison, names, cause);
  const mayHide = ({ cause }: Hit, isLegible: boolean) => {
    if (cause.kind !== "question" && agent >= 0 && (cause.agent ?? agent) !== agent) return false;
    if (cause.kind === "question" || cause.kind === "ruling") return cause.dimension === finding.dimension;
    // Access that follows a wrong subscription is not tested.
    if (
      finding.property === propertyOfPart.access &&
      cause.kind === "violation" &&
      cause.property === propertyOfPart.subscription
    )
      return true;
    if (isOfLedger) return !isLegible;
    if (cause.kind === "violation") return !isLegible || finding.kind !== "violation";
    // A bug that was copied into the peer still stands. One that was mended under a house rule does not.
    return !isShared(cause) || finding.kind === "shared" || (agent >= 0 && answersAsBefore(inquiry, finding, replayed));
  };

  let other: Recheck | undefined;
  for (const recorded of replayed) {
    const { hits, readings } = inquiry.judge.judge(recorded);
    if (hits.some((hit) => idOf(hit) === finding.id)) return { finding, result: "stands" };
    // A recording made by 0.1.0 doesn't say how the subscription and the access ended.
    const trace = readings[agent]?.trace;
    if (isOfKeeping && trace && !trace.kept) return { finding, result: "unanswered" };
    const isLegible = readings.every((reading, place) => reading || (agent >= 0 && place !== agent));
    const hider = hits.find((hit) => mayHide(hit, isLegible));
    if (hider) other = { finding, result: "hidden", by: idOf(hider) };
    else if (!isLegible) return { finding, result: "unanswered" };
  }
  return other ?? { finding, result: "passed" };
}

/** A fault that comes and goes needs enough clean answers that it would have shown by now. */
async function hasStayedAway(inquiry: Inquiry, { finding, scenarios }: Regression["findings"][number], clean: number) {
  const isFlaky = finding.kind === "unstable" || (finding.kind === "violation" && !finding.shrunk);
  const lacking = isFlaky ? cleanRerunsNeeded(finding.rate || RATE_ON_ITS_CASE) - clean : 0;
  if (lacking <= 0) return true;
  if (lacking > RERUNS_MAX[inquiry.isPaid() ? "paid" : "free"]) return false;
  const reruns = await inquiry.ask(scenarios.slice(0, 1), { purpose: "regression", trials: lacking, firstTrial: 1000 });
  return reruns.length > 0 && recheck(inquiry, finding, reruns).result === "passed";
}

/** A difference that the rulings prescribe is no finding, and has not gone either. */
const isPrescribed = ({ lens }: Inquiry, { dimension }: Finding) =>
  new Set(lens.agents.map(({ ruled }) => ruled[dimension as Dimension])).size > 1;

/** Looks again at each earlier finding that the run didn't meet, and that has not passed since it was last seen. */
export async function recheckEarlier(
  inquiry: Inquiry,
  regression: Regression,
  known: Known,
  seen: Finding[],
  totals: Totals,
): Promise<Recheck[]> {
  const isAwaited = ({ finding, passed }: Known["earlier"][number]) =>
    !passed && !seen.some(({ id }) => id === finding.id);
  const rechecks: Recheck[] = [];
  for (const row of regression.findings.filter(isAwaited)) {
    const { finding, scenarios, replayed } = row;
    const checked = recheck(inquiry, finding, replayed);
    const isAnswered = finding.kind === "question" && finding.status === "ruled";
    if (isAnswered && (checked.result !== "passed" || isPrescribed(inquiry, finding))) continue;
    if (checked.result !== "passed") rechecks.push(checked);
    else if (replayed.length < scenarios.length) rechecks.push({ finding, result: "unanswered" });
    else if (await hasStayedAway(inquiry, row, totals.matched + totals.mismatched)) rechecks.push(checked);
  }
  for (const { finding } of known.earlier.filter(isAwaited)) {
    const held = regression.held.filter(
      ({ ruling }) => finding.property === "pinned-case" && ruling.id === finding.rulingId,
    );
    const place = inquiry.standard.agents.findIndex(({ name }) => name === finding.agent);
    const isAnswered = held.every(({ recorded }) => recorded?.observations[place]?.[0]?.outcome === "answered");
    if (held.length > 0 && isAnswered) rechecks.push({ finding, result: "passed" });
  }
  return rechecks;
}
