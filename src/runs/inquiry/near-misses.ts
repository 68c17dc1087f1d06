import { closeness } from "../../checks/compare-pair.js";
import type { AgentAnalysis, AgentLens } from "../../checks/lens.js";
import type { Reading } from "../../checks/reading.js";
import { type Dimension, fineDimensions, isUnusual, type Policy } from "../../policy/dimensions.js";
import { predict } from "../../policy/match.js";
import type { Inquiry } from "./inquiry.js";

const DECIDED_MIN = 5;
/** Of how well the agent keeps to its policy on the other cases, which allows for one that slips anywhere. */
const KEPT_MIN = 0.75;

/**
 * The closest value of a dimension is not always the agent's. Where it isn't borne out, there is no question to ask:
 * the agent is given its peer's answer, and what it really does is left as unexplained.
 */
export function dropNearMisses(inquiry: Inquiry): void {
  const { lens, evidence, judge } = inquiry;
  if (lens.pairs.every(({ questions }) => questions.length === 0)) return;
  const judged = evidence.map((one) => judge.judge(one).readings);
  for (const { places, questions } of lens.pairs) {
    for (const [side, place] of places.entries()) {
      const readings = judged.flatMap((all) => all[place] ?? []);
      for (const { dimension, policies } of questions) {
        const swapped = policies[side] as Policy;
        if (isBorneOut(lens.agents[place] as AgentLens, readings, dimension, swapped)) continue;
        const { fit } = inquiry.analysis.agents[place] as AgentAnalysis;
        const adopted = fit.policies.map((family) => ({ ...family, [dimension]: swapped[dimension] }));
        inquiry.learnOf(place, { fit: { ...fit, policies: adopted } });
      }
    }
  }
}

/** `swapped` is the agent's policy with its peer's answer. */
function isBorneOut(agent: AgentLens, readings: Reading[], dimension: Dimension, swapped: Policy): boolean {
  const policy = agent.policy as Policy;
  const isKept = (reading: Reading) => closeness(agent, reading, true) !== "miss";
  const keptShare = (some: Reading[]) => some.filter(isKept).length / Math.max(1, some.length);
  if (keptShare(readings) === 1) return true;
  const otherCredit = (reading: Reading) => predict(swapped, reading.terms, reading.role).credit;
  const decides = (reading: Reading) => otherCredit(reading) !== reading.match(policy).expected.credit;
  const decided = readings.filter(decides);
  const others = readings.filter((reading) => reading.observed.credit > 0 && !decides(reading));
  const hasOthers = others.length >= 2 * DECIDED_MIN;

  // Among many misses, some way of rounding always wins a case or two by luck.
  const isShaky = fineDimensions.has(dimension) && keptShare(readings) < KEPT_MIN;
  if (isShaky && decided.filter(isKept).length < DECIDED_MIN) return false;
  // A rare answer that is all that holds of the policy is a fault that happens to look like it.
  if (isUnusual(dimension, policy[dimension]) && hasOthers && keptShare(others) < 0.5 * keptShare(decided))
    return false;
  if (decided.length < DECIDED_MIN) return true;
  const sidesWithPeer = decided.filter(
    (reading) => !isKept(reading) && otherCredit(reading) === reading.observed.credit,
  );
  return (
    (!hasOthers || keptShare(decided) >= KEPT_MIN * keptShare(others)) &&
    sidesWithPeer.length <= decided.length * (1 - KEPT_MIN)
  );
}
