import { sameAnswer } from "../../checks/answer.js";
import type { Recorded } from "../../world/observation.js";
import type { Explainer } from "./explainer.js";

const ASKED_MAX = 16;
/** Fewer cases than this, left over from an explanation, are no ground for a trigger. */
const REMAINDER_MIN = 3;

/** Asks again. An agent that changes its answer is unstable, and only the cases on which it doesn't are left. */
export const unstable = {
  async explain(diagnosis, { cause, cases }) {
    if (cause.edit) return { diagnosis, cases };
    const places = cause.agent === undefined ? undefined : [cause.agent];
    const asked = cases.slice(0, Math.min(ASKED_MAX, diagnosis.effort(places).confirmations));
    const firstTrial = diagnosis.state.evidence.run?.plan.trials;
    const again = await diagnosis.ask(asked, { purpose: "probes", places, firstTrial });
    const changed = again.map((second, index) =>
      diagnosis.answersTo(second).flatMap((answer) => {
        const [before] = diagnosis.answersOf(answer.place, asked[index] as Recorded);
        return before && !sameAnswer(answer, before) ? answer.place : [];
      }),
    );
    const steady = asked.filter((_, index) => changed[index]?.length === 0);
    if (steady.length === again.length) return { diagnosis, cases };
    return {
      diagnosis: diagnosis.learnOfAgents((place) => changed.flat().includes(place) && { unstable: true }),
      cases: steady.length < REMAINDER_MIN ? [] : steady,
    };
  },
} satisfies Explainer;
