import { type Policy, withValue } from "../policy/dimensions.js";
import { type Closeness, matchPolicy, predict, sameAmounts, sameRest } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import { breakage } from "./breakage.js";
import type { Hits } from "./hits.js";
import type { AgentLens } from "./lens.js";
import { customerGain, type Reading, type Sitting } from "./reading.js";
import { waysOfAccounts } from "./ways.js";

// One agent, one answer and no peer: the check behind violations, a provider's score and a comparison of one agent.

/** An answer that neither the agent's own policy nor the one that the rulings allow gives. */
export interface Departure {
  due: Amounts;
  given: Amounts;
  inCredit: boolean;
  /** In the charge, the tax or what is carried. */
  inRest: boolean;
}

const isMiss = (agent: AgentLens, closeness: Closeness) =>
  closeness === "miss" || (closeness === "slip" && agent.fit.slips === "no");

/** How closely an agent kept to its yardstick in what is compared. Without one, it can't have. */
export function closeness(agent: AgentLens, reading: Reading, creditOnly: boolean): Closeness {
  if (!agent.yardstick) return "miss";
  const { credit, rest } = reading.match(agent.yardstick);
  const worst = creditOnly || credit === "miss" || rest === "exact" ? credit : rest;
  return isMiss(agent, worst) ? "miss" : worst;
}

export function departureOf(agent: AgentLens, reading: Reading): Departure | undefined {
  if (!agent.yardstick) return undefined;
  const { credit, rest, expected: due } = reading.match(agent.yardstick);
  if (credit === "exact" && rest === "exact" && !reading.creditOnly) return undefined;
  const given = reading.observed;
  let inCredit = isMiss(agent, credit);
  let inRest = isMiss(agent, rest) && !sameRest(due, given);
  if (reading.creditOnly) {
    const excused = breakage(reading);
    inCredit &&= Math.abs(given.credit - due.credit) > excused;
    inRest = Math.abs(given.charge - due.charge) > excused + 1;
  }
  if (!inCredit && !inRest) return undefined;
  const ruled = agent.breaks.length > 0 ? matchPolicy(agent.target as Policy, reading) : undefined;
  return ruled?.credit === "exact" && ruled.rest === "exact" && !reading.creditOnly
    ? undefined
    : { due, given, inCredit, inRest };
}

/** The widest gap between two answers in any one amount. */
export function distance(one: Amounts, other: Amounts): number {
  const gaps = (["credit", "charge", "tax", "carried"] as const).map((name) => Math.abs(one[name] - other[name]) || 0);
  return Math.max(...gaps);
}

/** Names the rulings that an answer breaks by keeping to the agent's own policy, or by the accounts that it uses. */
export function checkRulings(agent: AgentLens, place: number, sitting: Sitting, reading: Reading, hits: Hits): void {
  if (agent.ruledLayout.length > 0 && (!reading.creditOnly || breakage(reading) === 0)) {
    const shown = reading.layout;
    for (const dimension of agent.ruledLayout) {
      if (shown[dimension] !== undefined && shown[dimension] !== agent.ruled[dimension])
        hits.ruling(place, dimension, {
          gap: 0,
          answer: shown[dimension] === agent.fit.layout[dimension] ? undefined : shown[dimension],
          ways: waysOfAccounts(reading),
        });
    }
  }
  if (!agent.policy || agent.ruledAmounts.length === 0) return;
  // A charge that departs must not hide a credit that breaks a ruling.
  const creditOnly = reading.creditOnly || closeness(agent, reading, false) === "miss";
  if (closeness(agent, reading, true) === "miss") return;

  const same = (one: Amounts, other: Amounts) => (creditOnly ? one.credit === other.credit : sameAmounts(one, other));
  const gain = (amounts: Amounts) => customerGain(amounts, creditOnly);
  const { expected } = reading.match(agent.policy);
  const target = agent.breaks.length > 0 ? predict(agent.target as Policy, sitting.terms, reading.role) : expected;
  if (same(reading.observed, target)) return;
  if (same(expected, target)) {
    if (agent.ruled.rounding) hits.slip(sitting, place, gain(reading.observed) - gain(target), agent.houseRule);
    return;
  }
  const causes = agent.breaks.flatMap(({ dimension, policies: [mended, broken] }) => {
    const alone = predict(mended, sitting.terms, reading.role);
    if (!same(alone, expected)) return { dimension, gap: gain(expected) - gain(alone) };
    const last = predict(broken, sitting.terms, reading.role);
    return same(last, target) ? [] : { dimension, gap: gain(last) - gain(target) };
  });
  const together = () => agent.breaks.map(({ dimension }) => ({ dimension, gap: gain(expected) - gain(target) }));
  for (const { dimension, gap } of causes.length > 0 ? causes : together()) hits.ruling(place, dimension, { gap });
}

/** Whether a departure that the agents share is another answer to a ruled question, which it then breaks. */
export function breaksByException(agent: AgentLens, place: number, reading: Reading, hits: Hits): boolean {
  const { policy, exception, ruled } = agent;
  if (!policy || !exception || (ruled[exception.dimension] ?? exception.value) === exception.value) return false;
  const { observed, terms, role, creditOnly } = reading;
  const amounts = predict(withValue(policy, exception.dimension, exception.value), terms, role);
  if (amounts.credit !== observed.credit || !(creditOnly || sameRest(amounts, observed))) return false;
  const gap = customerGain(observed, false) - customerGain(reading.match(policy).expected, false);
  hits.ruling(place, exception.dimension, { gap, answer: exception.value });
  return true;
}
