import type { Answer } from "../checks/answer.js";
import type { Expectations, ExpectedOfAgent } from "../checks/expectations.js";
import type { Dimension, Policy } from "../policy/dimensions.js";
import { isFollowed } from "../policy/followed.js";
import type { Diagnosis } from "./diagnosis.js";

/** A dimension on which an agent differs from a peer or a ruling. `other` is its policy with their answer. */
export interface Disagreement {
  dimension: Dimension;
  other: Policy;
  isRuled: boolean;
}

export function disagreementsOf({ pairs }: Expectations, { place, breaks }: ExpectedOfAgent): Disagreement[] {
  const withPeers = pairs.flatMap(({ places, questions }) =>
    questions.flatMap(({ dimension, policies }) => {
      const other = policies[places.indexOf(place)];
      return other ? { dimension, other, isRuled: false } : [];
    }),
  );
  return [...withPeers, ...breaks.map(({ dimension, policies }) => ({ dimension, other: policies[0], isRuled: true }))];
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
