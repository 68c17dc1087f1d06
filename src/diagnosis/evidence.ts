import { caseAt } from "../cases/generate.js";
import type { Unexplained } from "../checks/cause.js";
import type { Recorded } from "../world/observation.js";
import type { AgentFit } from "./agent-fit.js";
import { fitAgents } from "./fit-agents.js";
import { EVIDENCE_CASES, type Inquiry } from "./inquiry.js";
import { unmirrored } from "./second-look.js";
import { type RunOutline, SAMPLES_MAX } from "./sources.js";

function needsMore(
  inquiry: Inquiry,
  { cases, casesFile }: RunOutline,
  known: Unexplained[],
  replayed: Recorded[],
): boolean {
  const { evidence, judge, lens } = inquiry;
  if (casesFile !== undefined || inquiry.isPaid() || evidence.length !== cases || cases >= EVIDENCE_CASES) return false;
  const isInDoubt = known.length > 0 || lens.agents.some(({ policy, houseRule }) => !policy || houseRule);
  return isInDoubt && [...evidence, ...replayed].some((recorded) => judge.judge(recorded).departures.length > 0);
}

/**
 * Fits the agents to the run's first cases. Who departs, and from what, can't be told from a few, and a small run must
 * name the same causes as a large one. So free agents that leave their policies are asked those that would come next.
 */
export async function fitToRun(
  inquiry: Inquiry,
  run: RunOutline,
  known: Unexplained[],
  replayed: Recorded[],
): Promise<AgentFit[]> {
  const first = await fitAgents(inquiry, replayed);
  if (!needsMore(inquiry, run, known, replayed)) return first;
  const { settings, seed, cases } = run;
  const next = Array.from({ length: EVIDENCE_CASES - cases }, (_, at) => ({
    case: caseAt(settings, seed, cases + at),
  }));
  inquiry.evidence = [...inquiry.evidence, ...(await inquiry.ask(next, { purpose: "probes" }))];
  const fits = await fitAgents(inquiry, replayed);
  for (const agent of fits.keys()) {
    const cause: Unexplained = { kind: "unexplained", agent, subject: "amounts", conditions: [] };
    const own = inquiry.evidence.filter((recorded) => inquiry.hitOf(cause, recorded));
    await unmirrored(inquiry, own.slice(0, SAMPLES_MAX), agent);
  }
  return fits;
}
