import type { Answer } from "../checks/answer.js";
import type { Disagreement } from "../checks/disagreements.js";
import { isFollowed } from "../policy/followed.js";
import { sameAmounts } from "../policy/match.js";
import type { Diagnosis } from "./diagnosis.js";

/** In a life only the first instant at which the two answers part says which is the agent's. The rest follows from it. */
export function comparable(answers: Answer[], { other }: Disagreement): Answer[] {
  const parted = new Set<Answer["billed"]>();
  return answers.filter((answer) => {
    if (!answer.billed) return true;
    if (parted.has(answer.billed)) return false;
    if (!sameAmounts(answer.due, answer.under(other))) parted.add(answer.billed);
    return true;
  });
}

/**
 * Gives an agent the other side's answer, so that no question is asked and what it really does is left as unexplained.
 * If the policy then explains too little, it has none.
 */
export function concede(diagnosis: Diagnosis, place: number, { dimension, other }: Disagreement, answers: Answer[]) {
  const samples = answers.map(({ terms, role, shows, observed, made }) => ({
    terms,
    role,
    shows,
    observed,
    edits: made,
  }));
  return diagnosis.learnOfAgents((at, { fit }) => {
    const policies = fit.policies.map((family) => ({ ...family, [dimension]: other[dimension] }));
    return at === place && { fit: { ...fit, policies: isFollowed(policies[0], samples) ? policies : [] } };
  });
}
