import { causeKey, type Mismatch } from "../../checks/cause.js";
import { type CauseTally, emptyCauseTally, mergeCauseTally, noteMismatch } from "../../checks/cause-tally.js";
import type { Recorded } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";
import { brokenHolds, type HeldCase } from "../earlier/held-cases.js";
import { type RunCases, samplesOf } from "../sources.js";

/** A cause's tally, with cases that show it at hand. */
export interface ShownCause extends CauseTally {
  samples: Recorded[];
  /** The cases on which its gap is widest, wherever they come. */
  extremes: Recorded[];
  /** For a pinned case or a house rule, which the judge doesn't know of. */
  breach?: Mismatch;
}

/** The causes that the run's cases show, those that only the `others` do, and the `held` cases that were got wrong. */
export function shownCauses(diagnosis: Diagnosis, run: RunCases, others: Recorded[], held: HeldCase[]): ShownCause[] {
  const shown = new Map<string, ShownCause>();
  for (const [key, counted] of [...diagnosis.state.tally.causes].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const { cause, widest } = counted;
    shown.set(key, {
      ...mergeCauseTally(emptyCauseTally(cause), counted, counted.rows.length),
      widest,
      samples: samplesOf(run, counted, cause.kind === "question" || cause.kind === "unstable" ? 4 : undefined),
      extremes: run.casesNumbered([...new Set(Object.values(widest))].filter(Boolean).sort((a, b) => a - b)),
    });
  }
  const add = (mismatch: Mismatch, recorded: Recorded, breach?: Mismatch) => {
    const key = causeKey(mismatch.cause);
    const one = shown.get(key) ?? { ...emptyCauseTally(mismatch.cause), samples: [], extremes: [], breach };
    shown.set(key, one);
    noteMismatch(one, mismatch, recorded.case);
    (one.cases === 0 ? one.samples : one.extremes).push(recorded);
  };
  for (const recorded of others) for (const one of diagnosis.judge.judge(recorded).mismatches) add(one, recorded);
  for (const { mismatch, recorded } of brokenHolds(diagnosis, held)) add(mismatch, recorded, mismatch);
  return [...shown.values()];
}
