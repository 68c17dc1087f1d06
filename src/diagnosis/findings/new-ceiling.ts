import { OPENING_CASES } from "../../cases/generate.js";
import { causeKey, type Mismatch } from "../../checks/cause.js";
import type { CauseTally } from "../../checks/cause-tally.js";
import { triggerText } from "../../checks/conditions.js";
import { dated } from "../../checks/dated-case.js";
import { addToExtent, type Extent, emptyExtent, mergeExtent } from "../../checks/extent.js";
import type { Ceiling, Condition, Finding } from "../../checks/finding.js";
import type { Tally } from "../../checks/tally.js";
import { probePool } from "../../policy/probes.js";
import { ceilingFor, waysOf } from "../../rulings/ceiling.js";
import type { Known } from "../../rulings/known.js";
import type { Diagnosis } from "../diagnosis.js";
import { type RunCases, samplesOf } from "../sources.js";
import { simulationOf } from "./simulate.js";

// How far a finding may go in later runs, and still be the one that this run saw.

const OUTSIDE_CASES_MAX = 200;

/** By cause, what the probes have shown. */
export function extentsOnProbes({ state, judge }: Diagnosis): Map<string, Extent> {
  const extents = new Map<string, Extent>();
  for (const recorded of state.probed) {
    for (const mismatch of judge.judge(recorded).mismatches) {
      const extent = extents.get(causeKey(mismatch.cause)) ?? emptyExtent();
      extents.set(causeKey(mismatch.cause), extent);
      addToExtent(extent, mismatch, recorded.case);
    }
  }
  return extents;
}

/** The share of cases on which something else kept it from showing. */
function hiddenShare({ cause, cases, extent }: CauseTally, { agents, totals }: Tally): number {
  if (extent.errors.length > 0) return 0;
  const blamed = agents.filter((_, place) => cause.kind === "question" || (cause.agent ?? place) === place);
  const most = (name: "unread" | "departed") => Math.max(...blamed.map((agent) => agent[name]));
  const others = cause.kind === "violation" ? 0 : most("departed") - (cause.kind === "unexplained" ? cases : 0);
  const isUnread = cause.kind === "unstable" || (cause.kind === "violation" && cause.property === "whole-amounts");
  const hidden = Math.max(0, others) + Math.max(0, most("unread") - (isUnread ? cases : 0));
  return Math.min(1, hidden / Math.max(1, totals.cases));
}

/** The triggers that a violation has had. It keeps its id on whatever cases it shows. */
function earlierTriggers(id: string, { plan }: RunCases, known: Known): Condition[][] {
  const findings = [...(plan.baseline ?? []), ...[...known.findings, ...known.earlier].map((row) => row.finding)];
  const acceptances = known.live.filter((ruling) => ruling.kind === "acceptance");
  return [
    ...findings.filter((one) => one.id === id),
    ...acceptances.filter(({ findingId }) => findingId === id),
  ].flatMap(({ ceiling }) => (ceiling?.when ? [ceiling.when] : []));
}

interface Seen {
  counted: CauseTally;
  finding: Finding;
  /** What it did on the probes, and on its example. */
  probed: Extent | undefined;
  onExample: Mismatch | undefined;
  trigger: Condition[];
}

/** It takes in all that is known without another call: a ceiling from a few cases would not hold on other seeds. */
export function newCeiling({ expectations, state }: Diagnosis, run: RunCases, known: Known, seen: Seen): Ceiling {
  const { counted, finding, probed = emptyExtent(), onExample, trigger } = seen;
  const { cause, extent, inOpening } = counted;
  const whole = mergeExtent(mergeExtent(emptyExtent(), extent), probed);
  const simulation = simulationOf(expectations, cause);
  for (const { case: subject } of simulation ? probePool(state.criteria.settings) : []) {
    const mismatch = simulation?.(subject)?.mismatch;
    if (mismatch) addToExtent(whole, mismatch, subject);
  }
  if (onExample) addToExtent(whole, onExample, finding.example.case);

  const when = cause.kind !== "unexplained" && trigger.length > 0 ? trigger : undefined;
  const triggers = [...(when ? [when] : []), ...earlierTriggers(finding.id, run, known)];
  const cases = triggers.length > 0 ? samplesOf(run, counted, OUTSIDE_CASES_MAX).map((one) => dated(one.case)) : [];
  const outside = triggers.map((one) => [triggerText(one), cases.filter((subject) => !subject.meets(...one)).length]);
  const edgeRate = finding.fromFile ? 0 : inOpening / Math.min(OPENING_CASES, state.tally.totals.cases);
  return {
    ...ceilingFor(finding, whole, { edgeRate, hidden: hiddenShare(counted, state.tally) }),
    ways: waysOf(extent, finding.rate),
    when,
    outside:
      counted.cases > 0 ? waysOf({ ways: Object.fromEntries(outside), seen: cases.length }, finding.rate) : undefined,
  };
}
