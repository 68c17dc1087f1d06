import type { Case, Discount, Interval, Plan } from "./case.js";

/** A case has one item: its plan. */
type Items = [Plan];

export type LifeStep = { at: string } & (
  | { operation: "subscribe"; interval: Interval; items: Items; trialEndsAt?: string; discount?: Discount }
  /** `items` is the whole new list. */
  | { operation: "change"; items: Items; interval?: Interval }
  | { operation: "cancel"; when: "now" }
);
type StepOf<Operation> = Extract<LifeStep, { operation: Operation }>;

/** What a customer did, oldest first. A request asks about the last step, and gives the rest as `plan` and `history`. */
export interface Life {
  customer: Case["customer"];
  steps: [StepOf<"subscribe">, ...StepOf<"change">[], StepOf<"change" | "cancel">];
}

const itemsOf = ({ id, unitAmount, seats }: Plan): Items => [{ id, unitAmount, seats }];

/** Of a case or a request. With no new plan, it ends in a cancellation. */
export function lifeOf(source: Omit<Case, "newPlan"> & Partial<Pick<Case, "newPlan">>): Life {
  const { customer, period, plan, history, effectiveAt: at, newPlan, trialEndsAt, discount } = source;
  const held = (place: number) => itemsOf(history[place]?.plan ?? plan);
  return {
    customer,
    steps: [
      { at: period.start, operation: "subscribe", interval: period.interval, items: held(0), trialEndsAt, discount },
      ...history.map(({ until }, place) => ({ at: until, operation: "change" as const, items: held(place + 1) })),
      newPlan
        ? { at, operation: "change", items: itemsOf(newPlan), interval: newPlan.interval }
        : { at, operation: "cancel", when: "now" },
    ],
  };
}

/** The changes between subscribing and the step that is asked about. */
export const earlierChanges = ({ steps }: Life) => steps.slice(1, -1) as StepOf<"change">[];
export const lastStep = ({ steps }: Life) => steps.at(-1) as StepOf<"change" | "cancel">;
