import { isShared } from "../../checks/cause.js";
import { closeness } from "../../checks/conformance.js";
import { disagreementsOf } from "../../checks/disagreements.js";
import { ALL_AMOUNTS, CREDIT, leadScope } from "../../checks/scope.js";
import { comparable, concede } from "../disagreements.js";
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
        open.length > 0 ? from.answersOver(place, [...state.evidence.cases, ...state.samples, ...state.probed]) : [];
      for (const disagreement of open) {
        const telling = comparable(answers, disagreement).flatMap((answer) => {
          const isOther = (answer.billed ? ALL_AMOUNTS : leadScope(answer.shows)).same(
            answer.under(disagreement.other),
            answer.observed,
          );
          return !answer.made && isOther === (closeness(answer, answer.billed ? ALL_AMOUNTS : CREDIT) === "miss")
            ? { dated: answer.dated, isOther }
            : [];
        });
        const isDisguise = triggers.some(({ conditions }) => {
          const outside = telling.filter(({ dated }) => !dated.meets(...conditions));
          if (outside.length >= 2 && outside.every(({ isOther }) => isOther)) return true;
          // Lives may hold no like case at all. The bug is then the likelier, if it is the commoner.
          const departures = answers.filter(
            ({ billed, departure, dated }) => billed && departure && dated.meets(...conditions),
          );
          return outside.length === 0 && telling.length > 0 && departures.length >= telling.length;
        });
        if (isDisguise) diagnosis = concede(diagnosis, place, disagreement, answers);
      }
    }
    return diagnosis;
  },
} satisfies Explainer;
