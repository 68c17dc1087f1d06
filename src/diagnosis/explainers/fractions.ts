import { readGiven } from "../../billing/stated.js";
import type { AgentProfile } from "../../world/agent.js";
import type { Explainer } from "./explainer.js";

/** An agent that mostly posts fractions is likely to mean major units where its amounts happen to be whole. */
export const fractions = {
  review: (diagnosis) =>
    diagnosis.learnOfAgents((place) => {
      const { evidence, criteria } = diagnosis.state;
      const { chart } = criteria.agents[place] as AgentProfile;
      const answers = evidence.cases.flatMap(({ case: subject, observations }) => {
        const [first] = observations[place] ?? [];
        const given = first?.outcome === "answered" ? (first.invoices ?? [first]) : [];
        return given.map((one) => readGiven(one, chart, subject.currencyDecimals));
      });
      const posted = answers.filter(({ ledger }) => ledger.lines > 0);
      return {
        mostlyFractions:
          answers.filter(({ ledger, stated }) => ledger.badAmount ?? stated?.bad).length * 2 > posted.length,
      };
    }),
} satisfies Explainer;
