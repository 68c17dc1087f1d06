import { isShared } from "../../checks/cause.js";
import { closeness } from "../../checks/conformance.js";
import { CREDIT, leadScope } from "../../checks/scope.js";
import { concede, disagreementsOf } from "../disagreements.js";
import type { Explainer } from "./explainer.js";

/** An answer that shows only where a bug of the agent's does, and not on the like cases elsewhere, is that bug. */
export const disguise = {
  review(from) {
    const { expectations, state } = from;
    let diagnosis = from;
    for (const agent of expectations.agents) {
      const { place } = agent;
      const triggers = expectations.triggers.filter(
        (one) => !one.edit && ((one.agent === place && one.subject === "amounts") || isShared(one)),
      );
      const open = triggers.length > 0 ? disagreementsOf(expectations, agent) : [];
      const answers =
        open.length > 0 ? from.answersOf(place, ...state.evidence.cases, ...state.samples, ...state.probed) : [];
      for (const disagreement of open) {
        const telling = answers.flatMap((answer) => {
          const isOther = leadScope(answer.shows).same(answer.under(disagreement.other), answer.observed);
          return !answer.made && isOther === (closeness(answer, CREDIT) === "miss")
            ? { dated: answer.dated, isOther }
            : [];
        });
        const isDisguise = triggers.some(({ conditions }) => {
          const outside = telling.filter(({ dated }) => !dated.meets(...conditions));
          return outside.length >= 2 && outside.every(({ isOther }) => isOther);
        });
        if (isDisguise) diagnosis = concede(diagnosis, place, disagreement, answers);
      }
    }
    return diagnosis;
  },
} satisfies Explainer;
