import type { Case } from "../case.js";
import type { Life, Step } from "./steps.js";

export * from "./steps.js";

/** What a run asks about: a whole life, or one step with the rest given as `plan` and `history`. */
export type AnyCase = Case | Life;

export const isLife = <Other extends object>(subject: Life | Other): subject is Life => "steps" in subject;

/** For code that only a comparison of cancellation and proration agents reaches. */
export function oneStep<Other extends object>(subject: Life | Other): Other {
  if (isLife(subject)) throw new Error(`Case ${subject.id} is a life, where one step was expected.`);
  return subject;
}

/** A case or a request, as the life whose last step it asks about. With no new plan, that is a cancellation. */
export function lifeOf(source: Omit<Case, "newPlan"> & Partial<Pick<Case, "newPlan">>): Life {
  const { id, customer, currencyDecimals, period, plan, history, effectiveAt: at, newPlan } = source;
  const { trialEndsAt, discount } = source;
  const itemsOf = ({ id, unitAmount, seats }: Case["plan"]) => [{ id, unitAmount, seats }];
  const held = (place: number) => itemsOf(history[place]?.plan ?? plan);
  const earlier = history.map(({ until }, place): Step => ({ at: until, operation: "change", items: held(place + 1) }));
  return {
    id,
    customer,
    currencyDecimals,
    steps: [
      { at: period.start, operation: "subscribe", interval: period.interval, items: held(0), trialEndsAt, discount },
      ...earlier,
      newPlan
        ? { at, operation: "change", items: itemsOf(newPlan), interval: newPlan.interval }
        : { at, operation: "cancel", when: "now" },
    ],
    until: at,
  };
}
