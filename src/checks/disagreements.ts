import type { Dimension, Policy } from "../policy/dimensions.js";
import type { Expectations, ExpectedOfAgent } from "./expectations.js";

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
