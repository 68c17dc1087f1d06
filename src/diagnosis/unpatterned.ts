import type { Case } from "../cases/case.js";
import { causeKey, type Unexplained } from "../checks/cause.js";
import { emptyExtent, mergeExtent } from "../checks/extent.js";
import type { Ceiling, Condition } from "../checks/finding.js";
import type { Bucket } from "../checks/tally.js";
import { allHold, dated } from "../checks/triggers.js";
import { ceilingOf, newsIn, rateOf } from "../rulings/ceiling.js";
import type { Known } from "../rulings/knowledge.js";
import type { Recorded } from "../world/observation.js";
import { causeOf } from "./regression.js";
import type { RunOutline } from "./sources.js";

// Another seed may find a pattern in what had none. It is still the known finding, and keeps its id while that matters.

/** A finding with no pattern that a ruling, a baseline or the main branch excuses, and the cases that are kept of it. */
export interface Unpatterned {
  cause: Unexplained;
  ceiling: Ceiling;
  cases: Case[];
}

const CHANCE_MAX = 0.01;

export function knownUnpatterned(plan: RunOutline, known: Known): Unpatterned[] {
  const onMain = plan.onMain ? [] : known.findings.flatMap(({ finding, passed }) => (passed ? [] : finding));
  const excused = [
    ...known.live.flatMap((ruling) =>
      "recognisedBy" in ruling && ruling.recognisedBy
        ? { ...ruling, ...ruling.recognisedBy, witnesses: ruling.kind === "behaviour" ? ruling.witnesses : [] }
        : [],
    ),
    ...[...(plan.baseline ?? []), ...onMain].map((finding) => ({ ...finding, ceiling: ceilingOf(finding) })),
  ];
  return excused.flatMap(({ ceiling, example, witnesses = [], ...recognition }) => {
    const cases = (witnesses.length > 0 ? witnesses : [example]).flatMap((scenario) => scenario?.case ?? []);
    return causeOf(plan, recognition).flatMap((cause) =>
      cause.conditions.length > 0 ? [] : { cause, ceiling, cases },
    );
  });
}

/**
 * Of the triggers that were found among the `failing` cases, those that are no part of a known finding: all if it has
 * outgrown its ceiling, and otherwise those that cover so much that one of its kept cases would have met them.
 */
export function apartFromKnown(
  found: Condition[][],
  { rest, kin, failing, casesRun }: { rest: Unexplained; kin: Bucket[]; failing: Recorded[]; casesRun: number },
  unpatterned: Unpatterned[],
): Condition[][] {
  const sum = (name: "cases" | "inOpening") => kin.reduce((total, bucket) => total + bucket[name], 0);
  const largest = kin.reduce((whole, { extent }) => mergeExtent(whole, extent), emptyExtent());
  const rate = rateOf({ cases: sum("cases"), inOpening: sum("inOpening") }, casesRun);
  const today = { cases: sum("cases"), casesRun, rate, largest };
  const kept = unpatterned
    .filter(({ cause, ceiling }) => causeKey(cause) === causeKey(rest) && !newsIn(today, ceiling, "known"))
    .flatMap(({ cases }) => cases);
  if (kept.length === 0) return found;
  return found.filter((trigger) => {
    const meets = (subject: Case) => allHold(trigger, dated(subject));
    const share = failing.filter((one) => meets(one.case)).length / failing.length;
    // The example is shrunk, so it is no fair draw.
    return !kept.some(meets) && (1 - share) ** Math.max(1, kept.length - 1) < CHANCE_MAX;
  });
}
