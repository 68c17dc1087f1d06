import type { AnyCase } from "../../cases/life/life.js";
import type { Unpatterned } from "../../checks/analysis.js";
import { causeKey, type Unexplained } from "../../checks/cause.js";
import type { CauseTally } from "../../checks/cause-tally.js";
import { dated } from "../../checks/dated-case.js";
import { emptyExtent, mergeExtent } from "../../checks/extent.js";
import type { Condition } from "../../checks/finding.js";
import { newsIn, rateOf } from "../../rulings/ceiling.js";
import type { Recorded } from "../../world/observation.js";

// Another seed may find a pattern in what had none. It is still the known finding, and keeps its id while that matters.

const CHANCE_MAX = 0.01;

/**
 * Of the triggers that were found among the `failing` cases, those that are no part of a known finding: all if it has
 * outgrown its ceiling, and otherwise those that cover so much that one of its kept cases would have met them.
 */
export function apartFromKnown(
  found: Condition[][],
  {
    leftover,
    kin,
    failing,
    casesRun,
  }: { leftover: Unexplained; kin: CauseTally[]; failing: Recorded[]; casesRun: number },
  unpatterned: Unpatterned[],
): Condition[][] {
  const sum = (name: "cases" | "inOpening") => kin.reduce((total, one) => total + one[name], 0);
  const largest = kin.reduce((whole, { extent }) => mergeExtent(whole, extent), emptyExtent());
  const rate = rateOf({ cases: sum("cases"), inOpening: sum("inOpening") }, casesRun);
  const today = { cases: sum("cases"), casesRun, rate, largest };
  const kept = unpatterned
    .filter(({ cause, ceiling }) => causeKey(cause) === causeKey(leftover) && !newsIn(today, ceiling, "known"))
    .flatMap(({ cases }) => cases);
  if (kept.length === 0) return found;
  return found.filter((trigger) => {
    const meets = (subject: AnyCase) => dated(subject).meets(...trigger);
    const share = failing.filter((one) => meets(one.case)).length / failing.length;
    // The example is shrunk, so it is no fair draw.
    return !kept.some(meets) && (1 - share) ** Math.max(1, kept.length - 1) < CHANCE_MAX;
  });
}
