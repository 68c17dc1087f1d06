import { keptParts } from "../../world/holdings.js";
import type { Explainer } from "./explainer.js";

/** An agent that wrote its subscription or its access on any case must do so on all. */
export const writtenParts = {
  review(diagnosis) {
    const { evidence, tally } = diagnosis.state;
    return diagnosis.learnOfAgents((place, { writes: before = [] }) => {
      const trials = [...evidence.cases, ...(evidence.replayed ?? [])].flatMap((one) => one.observations[place] ?? []);
      const atHand = trials.flatMap(({ trace }) => trace?.kept?.writes ?? []);
      const seen = new Set([...before, ...atHand, ...(tally.agents[place]?.writes ?? [])]);
      return seen.size > 0 && { writes: keptParts.filter((part) => seen.has(part)) };
    });
  },
} satisfies Explainer;
