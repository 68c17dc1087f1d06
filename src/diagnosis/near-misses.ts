import { closeness } from "../checks/conformance.js";
import type { AgentAnalysis, AgentLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { type Dimension, fineDimensions, isUnusual, type Policy } from "../policy/dimensions.js";
import { isFollowed } from "../policy/followed.js";
import { predict, sameAmounts } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import type { Inquiry } from "./inquiry.js";

const DECIDED_MIN = 5;
/** Of how well the agent keeps to its policy on the other cases, which allows for one that slips anywhere. */
const KEPT_MIN = 0.75;

/**
 * The closest value of a dimension is not always the agent's. Where it isn't borne out, there is no question to ask:
 * the agent is given its peer's answer, and what it really does is left as unexplained. If the policy then explains
 * too little, it has none.
 */
export function dropNearMisses(inquiry: Inquiry): void {
  const { lens, evidence, judge } = inquiry;
  if (lens.pairs.every(({ questions }) => questions.length === 0)) return;
  const judged = evidence.map((one) => judge.judge(one).readings);
  for (const { places, questions } of lens.pairs) {
    for (const [side, place] of places.entries()) {
      const readings = judged.flatMap((all) => all[place] ?? []);
      for (const { dimension, policies: swaps } of questions) {
        const swapped = swaps[side] as Policy;
        if (isBorneOut(lens.agents[place] as AgentLens, readings, dimension, swapped)) continue;
        const { fit } = inquiry.analysis.agents[place] as AgentAnalysis;
        const adopted = fit.policies.map((family) => ({ ...family, [dimension]: swapped[dimension] }));
        const policies = isFollowed(adopted[0], readings) ? adopted : [];
        inquiry.learnOf(place, { fit: { ...fit, policies } });
      }
    }
  }
}

/** `swapped` is the agent's policy with its peer's answer. */
function isBorneOut(agent: AgentLens, readings: Reading[], dimension: Dimension, swapped: Policy): boolean {
  const policy = agent.policy as Policy;
  const own = (reading: Reading) => reading.match(policy).expected;
  const other = (reading: Reading) => predict(swapped, reading.terms, reading.role);
  // A fault in the charge says nothing against an answer that shows in the credit. Tax shows in both.
  const inCredit = dimension !== "tax" && readings.some((reading) => own(reading).credit !== other(reading).credit);
  const same = inCredit ? (one: Amounts, another: Amounts) => one.credit === another.credit : sameAmounts;
  const isKept = (reading: Reading) => closeness(agent, reading, inCredit || reading.creditOnly) !== "miss";
  const keptShare = (some: Reading[]) => some.filter(isKept).length / Math.max(1, some.length);
  if (keptShare(readings) === 1) return true;
  const decides = (reading: Reading) => !same(own(reading), other(reading));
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
  // Few cases decide a way of rounding, so another fault soon spoils a good share of them.
  const keptMin = fineDimensions.has(dimension) ? 0.5 : KEPT_MIN;
  const sidesWithPeer = decided.filter((reading) => !isKept(reading) && same(other(reading), reading.observed));
  return (
    (!hasOthers || keptShare(decided) >= keptMin * keptShare(others)) &&
    sidesWithPeer.length <= decided.length * (1 - KEPT_MIN)
  );
}
