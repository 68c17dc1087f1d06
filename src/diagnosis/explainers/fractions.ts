import { readLedger } from "../../billing/ledger.js";
import type { AgentProfile } from "../../world/agent.js";
import type { Explainer } from "./explainer.js";

/** An agent that mostly posts fractions is likely to mean major units where its amounts happen to be whole. */
export const fractions = {
  review: (diagnosis) =>
    diagnosis.learnOfAgents((place) => {
      const { evidence, criteria } = diagnosis.state;
      const { chart } = criteria.agents[place] as AgentProfile;
      const ledgers = evidence.cases.flatMap(({ case: subject, observations }) => {
        const [first] = observations[place] ?? [];
        return first?.outcome === "answered" ? readLedger(first.entries, chart, subject.currencyDecimals) : [];
      });
      const posted = ledgers.filter(({ lines }) => lines > 0);
      return { mostlyFractions: ledgers.filter(({ badAmount }) => badAmount).length * 2 > posted.length };
    }),
} satisfies Explainer;
