import type { Policy } from "../policy/dimensions.js";
import { hasCharge, layoutDimensions } from "../policy/layout.js";
import { type Closeness, predict, sameRest } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import { differingFields, hasOtherFields, sameTotals } from "./diff.js";
import type { Hits } from "./hits.js";
import type { AgentLens, Lens, PairLens } from "./lens.js";
import { customerGain, type Reading, type Sitting } from "./reading.js";

const same = (one: Amounts, other: Amounts, creditOnly: boolean) =>
  one.credit === other.credit && (creditOnly || sameRest(one, other));

/** How closely an agent kept to its own policy in what is compared. Without a policy, it can't have. */
export function closeness(agent: AgentLens, reading: Reading, creditOnly: boolean): Closeness {
  if (!agent.policy) return "miss";
  const { credit, rest } = reading.match(agent.policy);
  const worst = creditOnly || credit === "miss" || rest === "exact" ? credit : rest;
  return worst === "slip" && agent.fit.slips === "no" ? "miss" : worst;
}

/** Beside a switch to a paid plan, a cancellation has only its credit in common. */
export function sharesOnlyCredit(first: Reading, second: Reading): boolean {
  return hasCharge(first.role, first.case) !== hasCharge(second.role, second.case);
}

/** Finds the causes of whatever differs between two agents' answers to one case. */
export function comparePair(
  lens: Lens,
  pair: PairLens,
  sitting: Sitting,
  readings: [Reading, Reading],
  hits: Hits,
): void {
  const [first, second] = readings;
  const creditOnly = first.creditOnly || second.creditOnly || sharesOnlyCredit(first, second);
  const agree = same(first.observed, second.observed, creditOnly);
  // Where two policies differ, agreeing can be the fault: one agent has left its policy and landed on the other's.
  if (!agree || pair.questions.length > 0 || pair.bridge)
    explainAmounts(lens, pair, sitting, readings, creditOnly, agree, hits);
  if (lens.compare === "net") return;
  if (!creditOnly && !sameTotals(first.ledger, second.ledger))
    explainLayout(lens, pair, sitting, readings, agree, hits);
  if (hasOtherFields(first.entries, lens.ignoreFields) || hasOtherFields(second.entries, lens.ignoreFields)) {
    for (const field of differingFields(readings, creditOnly, lens.ignoreFields)) {
      hits.unexplained(sitting, undefined, `field:${field}`, 0);
    }
  }
}

function explainAmounts(
  lens: Lens,
  pair: PairLens,
  sitting: Sitting,
  readings: [Reading, Reading],
  creditOnly: boolean,
  agree: boolean,
  hits: Hits,
): void {
  const agents = [lens.agents[pair.places[0]], lens.agents[pair.places[1]]] as [AgentLens, AgentLens];
  const kept = [closeness(agents[0], readings[0], creditOnly), closeness(agents[1], readings[1], creditOnly)];
  const gain = (amounts: Amounts) => customerGain(amounts, creditOnly);
  const expected = (side: 0 | 1) => readings[side].match(agents[side].policy as Policy).expected;

  if (kept[0] === "miss" || kept[1] === "miss") {
    const side = kept[0] === "miss" ? 0 : 1;
    const both = kept[0] === kept[1];
    if (agree && (both || agents[side].houseRule || !agents[side].policy)) return;
    // A ledger that is already known to be broken needs no second finding for its amount.
    if (!both && readings[side].creditOnly) return;
    if (!both && straddlesWaiver(agents, pair, readings[side], readings[side === 0 ? 1 : 0])) {
      for (const { dimension } of pair.questions)
        hits.question(dimension, gain(readings[0].observed) - gain(readings[1].observed));
      return;
    }
    if (both && explainedApart(agents, pair, sitting, readings, creditOnly, hits)) return;
    const against = both || !agents[side].policy ? readings[side === 0 ? 1 : 0].observed : expected(side);
    hits.unexplained(
      sitting,
      both ? undefined : pair.places[side],
      "amounts",
      gain(readings[side].observed) - gain(against),
    );
    return;
  }
  if (agree) return;

  // Where the policies differ anyway a slip causes nothing, and both agents may well be doing the same.
  if (same(expected(0), expected(1), creditOnly)) {
    for (const side of [0, 1] as const) {
      if (kept[side] === "slip")
        hits.slip(sitting, pair.places[side], gain(readings[side].observed) - gain(expected(side)));
    }
    return;
  }
  if (pair.bridge && same(predict(pair.bridge, sitting.terms, readings[0].role), expected(1), creditOnly)) return;

  let explained = false;
  for (const { dimension, policies } of pair.questions) {
    let swapped = predict(policies[0], sitting.terms, readings[0].role);
    let gap = gain(expected(0)) - gain(swapped);
    if (same(swapped, expected(0), creditOnly)) {
      swapped = predict(policies[1], sitting.terms, readings[1].role);
      if (same(swapped, expected(1), creditOnly)) continue;
      gap = gain(swapped) - gain(expected(1));
    }
    hits.question(dimension, gap);
    explained = true;
  }
  if (explained) return;
  // Either the questions change the amount only together, or the policies were taken as alike and are not.
  const gap = gain(expected(0)) - gain(expected(1));
  for (const { dimension } of pair.questions) hits.question(dimension, gap);
  if (pair.questions.length === 0) hits.unexplained(sitting, undefined, "amounts", gap);
}

const WAIVED_MAX = 1000;

/** Two agents that share a rule waiving small credits land on either side of it where a question sets them apart. */
function straddlesWaiver(agents: AgentLens[], pair: PairLens, departed: Reading, other: Reading): boolean {
  const isSmall = departed.observed.credit === 0 && other.observed.credit > 0 && other.observed.credit <= WAIVED_MAX;
  return isSmall && pair.questions.length > 0 && agents.every(({ houseRule }) => houseRule);
}

/** Where both agents leave their policies, each may be doing so for a reason of its own that is already known. */
function explainedApart(
  agents: AgentLens[],
  pair: PairLens,
  sitting: Sitting,
  readings: Reading[],
  creditOnly: boolean,
  hits: Hits,
): boolean {
  const known = agents.filter(({ policy }, side) => {
    const reading = readings[side] as Reading;
    if (!policy) return false;
    const gap = customerGain(reading.observed, creditOnly) - customerGain(reading.match(policy).expected, creditOnly);
    return hits.triggered(sitting, pair.places[side], "amounts", gap);
  });
  return known.length > 0;
}

function explainLayout(
  lens: Lens,
  pair: PairLens,
  sitting: Sitting,
  readings: [Reading, Reading],
  agree: boolean,
  hits: Hits,
) {
  const shown = [readings[0].layout, readings[1].layout] as const;
  let explained = false;
  for (const dimension of layoutDimensions) {
    if (shown[0][dimension] === shown[1][dimension]) continue;
    const strayed = ([0, 1] as const).find((side) => {
      const usual = lens.agents[pair.places[side]]?.fit.layout[dimension];
      return shown[side][dimension] !== undefined && usual !== undefined && shown[side][dimension] !== usual;
    });
    const question = pair.layouts.find((layout) => layout.dimension === dimension);
    if (strayed !== undefined && (agree || (shown[0][dimension] && shown[1][dimension]))) {
      hits.unexplained(sitting, pair.places[strayed], "accounts", 0);
      explained = true;
    } else if (question) {
      if (!question.ruled) hits.question(dimension, 0);
      explained = true;
    }
  }
  if (agree && !explained) hits.unexplained(sitting, undefined, "accounts", 0);
}
