import { withOwnId } from "../../cases/anonymous.js";
import { rederived } from "../../cases/derive.js";
import { featureDefinitions, features, featuresIn } from "../../cases/features/index.js";
import { isShared } from "../../checks/cause.js";
import type { Recorded } from "../../world/observation.js";
import type { Explainer } from "./explainer.js";

const TRIED_MAX = 6;

/** Looks for a feature that all the cases have, and without which they get the same answers, and rightly. */
export const ignoredFeature = {
  async remark(diagnosis, { cause, cases }) {
    const isAlone = cause.subject === "amounts" && diagnosis.expectations.agents.length === 1;
    if (!isShared(cause) && !isAlone) return undefined;
    const tried = cases.slice(0, Math.min(TRIED_MAX, diagnosis.effort().confirmations));
    const amounts = (recorded: Recorded) => JSON.stringify(diagnosis.answersTo(recorded).map((one) => one.observed));
    const isSame = (twin: Recorded, at: number) =>
      amounts(twin) === amounts(tried[at] as Recorded) && diagnosis.answersTo(twin).every((one) => !one.departure);
    for (const feature of features) {
      const { without } = featureDefinitions[feature];
      if (!without || !cases.every((one) => featuresIn(one.case).includes(feature))) continue;
      const twins = await diagnosis.ask(
        tried.map((one) => ({ case: withOwnId(rederived(without(one.case), one.case)) })),
      );
      if (twins.length === tried.length && twins.every(isSame))
        return `The answer is the same without "${feature}". If that is not meant to be handled, take it out of "cases.features".`;
    }
    return undefined;
  },
} satisfies Explainer;
