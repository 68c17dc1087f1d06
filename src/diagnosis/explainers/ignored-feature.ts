import { withOwnId } from "../../cases/anonymous.js";
import type { Lists } from "../../cases/core.js";
import { rederived } from "../../cases/derive.js";
import { type Feature, featureDefinitions, features, featuresIn } from "../../cases/features/index.js";
import { type AnyCase, isLife } from "../../cases/life/life.js";
import { isShared } from "../../checks/cause.js";
import type { Recorded } from "../../world/observation.js";
import type { Explainer } from "./explainer.js";

const TRIED_MAX = 6;

function withoutFeature(subject: AnyCase, feature: Feature, lists: Lists): AnyCase | undefined {
  const { without, overLives } = featureDefinitions[feature];
  return isLife(subject) ? overLives?.remove?.(subject, lists)[0] : without && rederived(without(subject), subject);
}

/** Looks for a feature that all the cases have, and without which they get the same answers, and rightly. */
export const ignoredFeature = {
  async remark(diagnosis, { cause, cases }) {
    const isAlone = cause.subject === "amounts" && diagnosis.expectations.agents.length === 1;
    if (!isShared(cause) && !isAlone) return undefined;
    const tried = cases.slice(0, Math.min(TRIED_MAX, diagnosis.effort().confirmations));
    const amounts = (recorded: Recorded) =>
      JSON.stringify(diagnosis.answersTo(recorded).map((one) => one.billed ?? one.observed));
    const isSame = (twin: Recorded, at: number) =>
      amounts(twin) === amounts(tried[at] as Recorded) && diagnosis.answersTo(twin).every((one) => !one.departure);
    for (const feature of features) {
      if (!cases.every((one) => featuresIn(one.case).includes(feature))) continue;
      const bare = tried.flatMap((one) => withoutFeature(one.case, feature, diagnosis.state.criteria.settings) ?? []);
      if (bare.length < tried.length) continue;
      const twins = await diagnosis.ask(bare.map((one) => ({ case: withOwnId(one) })));
      if (twins.length === tried.length && twins.every(isSame))
        return `The answer is the same without "${feature}". If that is not meant to be handled, take it out of "cases.features".`;
    }
    return undefined;
  },
} satisfies Explainer;
