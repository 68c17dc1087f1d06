import { causeKey, type Unexplained } from "../../checks/cause.js";
import type { CauseTally } from "../../checks/cause-tally.js";
import { sameEdit } from "../../policy/edits/edit.js";
import type { Recorded } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";

/** Mismatches that no fitted policy accounts for: what they are about, and some of their cases. */
export interface Leftover {
  cause: Unexplained;
  cases: Recorded[];
}

/** One way of accounting for what the fitted policies don't. It has any of three parts. */
export interface Explainer {
  /** Draws a conclusion from the answers at hand, asking nothing. Called whenever anything was learnt or judged. */
  review?(diagnosis: Diagnosis): Diagnosis;
  /** Tests a guess on a leftover. Returns what is now known, and the cases that are left for the next explainer. */
  explain?(diagnosis: Diagnosis, leftover: Leftover): Promise<{ diagnosis: Diagnosis; cases: Recorded[] }>;
  /** A sentence for the finding that a leftover became, pointing at the code behind it. The first that is offered is used. */
  remark?(diagnosis: Diagnosis, leftover: Leftover): Promise<string | undefined>;
}

/** Whether it is about the same thing as the leftover, under a trigger that this run found or under none. */
export function isKin({ state }: Diagnosis, other: Unexplained, leftover: Unexplained): boolean {
  const isKnown = state.criteria.knownTriggers?.some((known) => causeKey(known) === causeKey(other));
  return (
    other.agent === leftover.agent &&
    other.subject === leftover.subject &&
    sameEdit(other.edit, leftover.edit) &&
    !isKnown
  );
}

export function kinOf(diagnosis: Diagnosis, leftover: Unexplained): CauseTally[] {
  return [...diagnosis.state.tally.causes]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, one]) => (one.cause.kind === "unexplained" && isKin(diagnosis, one.cause, leftover) ? one : []));
}
