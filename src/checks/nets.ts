import type { Policy } from "../policy/dimensions.js";
import { predict } from "../policy/match.js";
import { alike } from "./alike.js";
import type { Answer } from "./answer.js";
import { commonScope, NET } from "./scope.js";

// Whether departures are one rule's doing, where an answer has only its net to show for it.

/** Two policies that round otherwise can be this far apart after one rule has acted on both. */
const ROUNDING_SLACK = 2;

function sizeOf({ due, observed }: Answer) {
  const sign = Math.sign(NET.gain(due)) || Math.sign(NET.gain(observed));
  return { due: sign * NET.gain(due), given: sign * NET.gain(observed) };
}

/** For answers to one operation. */
export function netsAlike([first, ...others]: Answer[]): boolean {
  return others.every((other) => {
    if (!first) return false;
    const { same } = commonScope(first.shows, other.shows);
    if (same(first.observed, other.observed)) return true;
    const isOneWay = NET.gain(first.observed) * NET.gain(other.observed) > 0;
    return isOneWay && !NET.same(first.due, other.due) && alike(sizeOf(first), sizeOf(other));
  });
}

/** Whether a net departs as it would if its credit were the cancellation's, and its charge were right or off in that way. */
export function followsCredit(answer: Answer, cancellation: Answer): boolean {
  if (!cancellation.departure || answer.observed.tax !== answer.due.tax) return false;
  const lines = predict(answer.expected.yardstick as Policy, answer.terms, answer.role);
  const credit = { due: cancellation.due.credit, given: cancellation.observed.credit };
  const isApart = credit.due !== lines.credit;
  const given = credit.given + lines.credit - credit.due - NET.gain(answer.observed);
  if (Math.abs(given - lines.charge) <= (isApart ? ROUNDING_SLACK : 0)) return true;
  return alike(credit, { due: lines.charge, given });
}
