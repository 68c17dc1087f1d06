import type { Billed } from "../../cases/life/invoice.js";
import { refusalDimensions } from "../../policy/life/dimensions.js";
import type { TimedLife } from "../../policy/life/timed.js";
import { walkOnce } from "../../policy/life/walk.js";
import { type Disagreement, disagreementsOf } from "../disagreements.js";
import type { Expectations, ExpectedOfAgent } from "../expectations.js";

/** The way in which a departure shows that is a step turned down, where no policy does. */
export const REFUSAL = "refusal";
export const REFUSED_MESSAGE = "The step is turned down, and the rest of the life is checked as if it was never made.";

/**
 * Where an agent turns a step down, or takes it, and would do the opposite with a peer's answer or the ruled one. It may
 * cost nothing, and so show in no invoice.
 */
export function refusalsInQuestion(
  expectations: Expectations,
  agent: ExpectedOfAgent,
  timed: TimedLife,
  { refused: listed }: Billed,
  strays: number[],
): (Disagreement & { at: number })[] {
  const { policy } = agent;
  if (!policy) return [];
  return disagreementsOf(expectations, agent).flatMap((one) => {
    if (!refusalDimensions.has(one.dimension)) return [];
    const [own, other] = [walkOnce(timed, policy, strays).refused, walkOnce(timed, one.other, strays).refused];
    const step = Math.min(...[...own, ...other].filter((index) => own.includes(index) !== other.includes(index)));
    const at = timed.times[step];
    return at !== undefined && own.includes(step) === listed.includes(step) ? { ...one, at } : [];
  });
}
