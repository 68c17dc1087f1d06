import type { Policy } from "../policy/dimensions.js";
import { predict } from "../policy/match.js";
import { alike, type DueAndGiven } from "./alike.js";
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

/** The charge in a net, if its credit departs by as much as the cancellation's does. */
export function chargeIn(answer: Answer, cancellation: Answer): DueAndGiven {
  const lines = predict(answer.expected.yardstick as Policy, answer.terms, answer.role);
  const credit = lines.credit + cancellation.observed.credit - cancellation.due.credit;
  return { due: lines.charge, given: credit - NET.gain(answer.observed) };
}

/** Whether a net departs only in its credit, as the cancellation does, or in its charge too by the same rule. */
export function followsCredit(answer: Answer, cancellation: Answer): boolean {
  if (answer.observed.tax !== answer.due.tax || answer.observed.carried !== answer.due.carried) return false;
  if (answer.expected.mirrorsCharges) return true;
  if (!cancellation.departure) return false;
  const charge = chargeIn(answer, cancellation);
  const credit = { due: cancellation.due.credit, given: cancellation.observed.credit };
  const isApart = credit.due !== charge.due + NET.gain(answer.due);
  return Math.abs(charge.given - charge.due) <= (isApart ? ROUNDING_SLACK : 0) || alike(credit, charge);
}
