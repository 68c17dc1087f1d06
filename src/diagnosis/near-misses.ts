import { isShared } from "../checks/cause.js";
import { closeness } from "../checks/conformance.js";
import type { AgentAnalysis, AgentLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { allHold } from "../checks/triggers.js";
import { type Dimension, fineDimensions, isUnusual, type Policy } from "../policy/dimensions.js";
import { isFollowed } from "../policy/followed.js";
import { predict, sameAmounts } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import type { Inquiry } from "./inquiry.js";

const DECIDED_MIN = 5;
/** Of how well the agent keeps to its policy on the other cases, which allows for one that slips anywhere. */
const KEPT_MIN = 0.75;
const ROUNDING_KEPT_MIN = 2 / 3;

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
        if (!isBorneOut(lens.agents[place] as AgentLens, readings, dimension, swapped))
          adopt(inquiry, place, dimension, swapped, readings);
      }
    }
  }
}

/** The same for a ruling: an agent is said to answer otherwise only if that is borne out. If not, it departs. */
export function dropUnconfirmedBreaks(inquiry: Inquiry): void {
  const { lens, evidence, judge } = inquiry;
  for (const [place, agent] of lens.agents.entries()) {
    const readings = agent.breaks.length > 0 ? evidence.flatMap((one) => judge.judge(one).readings[place] ?? []) : [];
    const credits = readings.filter(({ observed }) => observed.credit > 0);
    const kept = credits.filter((reading) => closeness(agent, reading, true) !== "miss");
    // One unit too few is what rounding down gives on half of all cases.
    const isPoorFit = credits.length >= 2 * DECIDED_MIN && kept.length < credits.length * ROUNDING_KEPT_MIN;
    for (const {
      dimension,
      policies: [ruled],
    } of agent.breaks) {
      if ((isPoorFit && fineDimensions.has(dimension)) || !isBorneOut(agent, readings, dimension, ruled))
        adopt(inquiry, place, dimension, ruled, readings);
    }
  }
}

/** An answer that shows only where a fault of the agent's does, and not on the like cases elsewhere, is that fault. */
export function dropFaultsInDisguise(inquiry: Inquiry): void {
  const { lens, judge, evidence, samples, probed } = inquiry;
  for (const [place, agent] of lens.agents.entries()) {
    const triggers = lens.triggers.filter(
      (trigger) => (trigger.agent === place && trigger.subject === "amounts") || isShared(trigger),
    );
    const swaps = [
      ...agent.breaks.map(({ dimension, policies }) => ({ dimension, other: policies[0] })),
      ...lens.pairs.flatMap(({ places, questions }) =>
        questions.flatMap(({ dimension, policies }) => {
          const other = policies[places.indexOf(place)];
          return other ? { dimension, other } : [];
        }),
      ),
    ];
    if (triggers.length === 0 || swaps.length === 0) continue;
    const readings = [...evidence, ...samples, ...probed].flatMap((one) => judge.judge(one).readings[place] ?? []);
    for (const { dimension, other } of swaps) {
      const sides = readings.map((reading) => ({
        at: { case: reading.case, span: reading.terms.span },
        isOwn: closeness(agent, reading, true) !== "miss",
        isOther: predict(other, reading.terms, reading.role).credit === reading.observed.credit,
      }));
      const isDisguise = triggers.some(({ conditions }) => {
        const outside = sides.filter(({ at, isOwn, isOther }) => isOwn !== isOther && !allHold(conditions, at));
        return outside.length >= 2 && outside.every(({ isOther }) => isOther);
      });
      if (isDisguise) adopt(inquiry, place, dimension, other, readings);
    }
  }
}

function adopt(inquiry: Inquiry, place: number, dimension: Dimension, from: Policy, readings: Reading[]): void {
  const { fit } = inquiry.analysis.agents[place] as AgentAnalysis;
  const adopted = fit.policies.map((family) => ({ ...family, [dimension]: from[dimension] }));
  inquiry.learnOf(place, { fit: { ...fit, policies: isFollowed(adopted[0], readings) ? adopted : [] } });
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
