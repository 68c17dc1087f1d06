import type { Policy } from "../policy/dimensions.js";
import { hasCharge, layoutDimensions } from "../policy/layout.js";
import { predict, sameRest } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import { breakage } from "./breakage.js";
import { closeness } from "./conformance.js";
import { differingFields, hasOtherFields, sameTotals } from "./diff.js";
import type { Hits } from "./hits.js";
import type { AgentLens, Lens, PairLens } from "./lens.js";
import { customerGain, type Reading, type Sitting } from "./reading.js";
import { waysOfAccounts } from "./ways.js";

/** Stands for all the fields whose names come and go with the case. */
export const ANY_FIELD = "*";

const same = (one: Amounts, other: Amounts, creditOnly: boolean) =>
  one.credit === other.credit && (creditOnly || sameRest(one, other));

/** Beside a switch to a paid plan, a cancellation has only its credit in common. */
export function sharesOnlyCredit(first: Reading, second: Reading): boolean {
  return hasCharge(first.role, first.case) !== hasCharge(second.role, second.case);
}

/** Finds the causes of what differs between two answers, other than an agent's departure from its policy. */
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
  if (!agree) explainAmounts(lens, pair, sitting, readings, creditOnly, hits);
  if (lens.compare === "net") return;
  const excused = first.creditOnly || second.creditOnly ? breakage(first) + breakage(second) : 0;
  if (!sharesOnlyCredit(first, second) && !sameTotals(first.ledger, second.ledger, excused))
    explainLayout(lens, pair, sitting, readings, same(first.observed, second.observed, false), hits);
  if (hasOtherFields(first.entries, lens.ignoreFields) || hasOtherFields(second.entries, lens.ignoreFields)) {
    for (const field of differingFields(readings, creditOnly, lens.ignoreFields)) {
      hits.unexplained(
        sitting,
        undefined,
        `field:${lens.fleetingFields && !lens.fleetingFields.but.includes(field) ? ANY_FIELD : field}`,
      );
    }
  }
}

function explainAmounts(
  lens: Lens,
  pair: PairLens,
  sitting: Sitting,
  readings: [Reading, Reading],
  creditOnly: boolean,
  hits: Hits,
): void {
  const agents = [lens.agents[pair.places[0]], lens.agents[pair.places[1]]] as [AgentLens, AgentLens];
  const gain = (amounts: Amounts) => customerGain(amounts, creditOnly);
  if (!agents[0].yardstick) {
    hits.unexplained(sitting, undefined, "amounts", { gap: gain(readings[0].observed) - gain(readings[1].observed) });
    return;
  }
  const kept = [closeness(agents[0], readings[0], creditOnly), closeness(agents[1], readings[1], creditOnly)];
  if (kept.includes("miss")) {
    // A charge that departs must not hide a question about the credit.
    const creditsDiffer = readings[0].observed.credit !== readings[1].observed.credit;
    if (!creditOnly && creditsDiffer) explainAmounts(lens, pair, sitting, readings, true, hits);
    return;
  }
  const expected = (side: 0 | 1) => readings[side].match(agents[side].yardstick as Policy).expected;

  // Where the policies differ anyway a slip causes nothing, and both agents may well be doing the same.
  if (same(expected(0), expected(1), creditOnly)) {
    for (const side of [0, 1] as const) {
      if (kept[side] === "slip")
        hits.slip(sitting, pair.places[side], gain(readings[side].observed) - gain(expected(side)));
    }
    return;
  }
  // A borrowed yardstick differs from the lender's policy only by what is ruled.
  if (!pair.policies) return;
  if (pair.bridge && same(predict(pair.bridge, sitting.terms, readings[1].role), expected(1), creditOnly)) return;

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
  if (pair.questions.length === 0) hits.unexplained(sitting, undefined, "amounts", { gap });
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
      hits.unexplained(sitting, pair.places[strayed], "accounts", { gap: 0, ways: waysOfAccounts(readings[strayed]) });
      explained = true;
    } else if (question) {
      if (!question.ruled) hits.question(dimension, 0);
      explained = true;
    }
  }
  if (agree && !explained)
    hits.unexplained(sitting, undefined, "accounts", { gap: 0, ways: waysOfAccounts(...readings) });
}
