import { type Policy, withValue } from "../policy/dimensions.js";
import { hasCharge } from "../policy/layout.js";
import { predict, sameAmounts, sameRest } from "../policy/match.js";
import { closeness } from "./compare-pair.js";
import type { Hits } from "./hits.js";
import type { AgentLens } from "./lens.js";
import { customerGain, type Reading, type Sitting } from "./reading.js";

const CHARGE_MESSAGE = "Its credits follow one policy, and that policy gives another charge for the new plan here.";

/**
 * Checks a charge against the policy that the agent's credits follow, where no other agent has a charge to compare it
 * with. Returns whether it held, or undefined if it could not be checked.
 */
export function checkCharge(agent: AgentLens, place: number, sitting: Sitting, reading: Reading, hits: Hits) {
  if (!agent.policy || reading.creditOnly || !hasCharge(reading.role, reading.case)) return undefined;
  if (closeness(agent, reading, true) === "miss") return undefined;
  if (closeness(agent, reading, false) !== "miss") return true;
  const gap = customerGain(reading.observed, false) - customerGain(reading.match(agent.policy).expected, false);
  if (agent.mirrorsCharges) return hits.triggered(sitting, place, "amounts", gap, CHARGE_MESSAGE) ? false : undefined;
  hits.unexplained(sitting, place, "amounts", gap, CHARGE_MESSAGE);
  return false;
}

/** Checks an agent on its own against the rulings, which catches two agents that are wrong in the same way. */
export function checkRulings(agent: AgentLens, place: number, sitting: Sitting, reading: Reading, hits: Hits): void {
  if (agent.ruledLayout.length > 0 && !reading.creditOnly) {
    const shown = reading.layout;
    for (const dimension of agent.ruledLayout) {
      if (shown[dimension] !== undefined && shown[dimension] !== agent.ruled[dimension])
        hits.ruling(place, dimension, 0);
    }
  }
  if (!agent.policy || agent.ruledAmounts.length === 0) return;

  if (closeness(agent, reading, reading.creditOnly) === "miss") {
    if (!hits.leavesUnexplained(place)) checkException(agent, place, reading, hits);
    return;
  }
  const { expected } = reading.match(agent.policy);
  const gain = (amounts: typeof expected) => customerGain(amounts, false);
  const target = agent.breaks.length > 0 ? predict(agent.target as Policy, sitting.terms, reading.role) : expected;
  if (reading.observed.credit === target.credit && (reading.creditOnly || sameRest(reading.observed, target))) return;
  if (sameAmounts(expected, target)) {
    if (agent.ruled.rounding) hits.slip(sitting, place, gain(reading.observed) - gain(target));
    return;
  }
  const causes = agent.breaks.flatMap(({ dimension, policies: [mended, broken] }) => {
    const alone = predict(mended, sitting.terms, reading.role);
    if (!sameAmounts(alone, expected)) return { dimension, gap: gain(expected) - gain(alone) };
    const last = predict(broken, sitting.terms, reading.role);
    return sameAmounts(last, target) ? [] : { dimension, gap: gain(last) - gain(target) };
  });
  const together = () => agent.breaks.map(({ dimension }) => ({ dimension, gap: gain(expected) - gain(target) }));
  for (const { dimension, gap } of causes.length > 0 ? causes : together()) hits.ruling(place, dimension, gap);
}

/** An exception that the agents share is a house rule, unless it is another answer to a ruled question. */
function checkException({ policy, exception, ruled }: AgentLens, place: number, reading: Reading, hits: Hits): void {
  if (!policy || !exception || (ruled[exception.dimension] ?? exception.value) === exception.value) return;
  const { observed, terms, role, creditOnly } = reading;
  const amounts = predict(withValue(policy, exception.dimension, exception.value), terms, role);
  if (amounts.credit !== observed.credit || !(creditOnly || sameRest(amounts, observed))) return;
  const gap = customerGain(observed, false) - customerGain(reading.match(policy).expected, false);
  hits.ruling(place, exception.dimension, gap, exception.value);
}
