import type { Effect, Trace } from "../../world/trace.js";
import type { Aftermath } from "./aftermath.js";

/** The durable state that several operations should leave. */
export type Ending = Required<Effect>;

function after({ before }: Trace, ...effects: Effect[]): Ending {
  return effects.reduce<Ending>(
    (ending, { entries, movements, subscription, access = ending.access }) => ({
      entries: [...ending.entries, ...entries],
      movements: [...ending.movements, ...movements],
      subscription,
      access,
    }),
    before,
  );
}

/**
 * Each ending that is right, where the customer asked for more than one operation; otherwise none. The first is the
 * plainest one for the subscription that they were left with, if any is.
 */
export function rightEndings(aftermath: Aftermath): Ending[] {
  const { trace, entries, expectedLedger } = aftermath;
  const { expected, state, later = [] } = trace;
  const first = { ...expected, entries };
  // The world holds one plan to use, which says nothing of a customer with two subscriptions.
  const again = { ...expected, entries: expectedLedger, access: state.access };
  if (aftermath.met("second-operation")) return [after(trace, first, again)];
  if (aftermath.met("next-change")) return [after(trace, first, ...later.map(({ alone }) => alone))];
  const [second] = later;
  if (!second?.afterTheFirst) return [];
  // The later request may replace the earlier or follow it. It may lose only if the customer is told so.
  const endings = [after(trace, second.alone), after(trace, first, second.afterTheFirst)];
  if (second.failure !== undefined) endings.push(after(trace, first));
  if (second.failure !== undefined && trace.failure !== undefined) endings.push(after(trace));
  const isHeld = (ending: Ending) => Number(ending.subscription === state.subscription);
  return endings.sort((one, other) => isHeld(other) - isHeld(one));
}
