import type { Case } from "../../cases/case.js";
import type { Unexplained } from "../../checks/cause.js";
import { dated } from "../../checks/dated-case.js";
import { ROUNDING_GAP } from "../../checks/extent.js";
import type { Condition } from "../../checks/finding.js";
import { distance } from "../../checks/scope.js";
import { type Edit, editKey, sameEdit } from "../../policy/edits/edit.js";
import type { Sample } from "../../policy/match.js";
import { findTriggers } from "../triggers/suspects.js";
import { type Hypothesis, hasRare, matchWith, recordOf } from "./hypothesis.js";

// Enough edits, each made "sometimes", would describe anything. These are the tests that keep such junk from being named.

/** Of the answers that are off the policy, an edit must give this share: one that is always made, and one that is not. */
const GIVEN_MIN = { always: 0.8, sometimes: 0.85 };
/** The share of cases on which an edit may fail to show where it is said to, for the sake of a stray answer. */
const LAPSES_MAX = 0.05;

export const datedOf = ({ terms }: Sample) => dated(terms.source as Case);

/** When an edit is made: always, under any of some triggers, or (undefined) with no pattern. */
export function whenMade({ made, lapsed }: Record<"made" | "lapsed", Sample[]>): Condition[][] | undefined {
  if (lapsed.length <= LAPSES_MAX * made.length) return [[]];
  const [acting, idle] = [made.map(datedOf), lapsed.map(datedOf)];
  const triggers = findTriggers(acting, idle, Math.min(0.5, made.length / (made.length + lapsed.length)));
  const meeting = (cases: typeof acting) => cases.filter((one) => triggers.some((when) => one.meets(...when))).length;
  const isExact =
    meeting(acting) >= (1 - LAPSES_MAX) * acting.length && meeting(idle) <= 2 * LAPSES_MAX * acting.length;
  return isExact ? triggers : undefined;
}

/** An earlier finding's edit needs no new proof, but must not be read into a few of another bug's answers. */
function holdsAgain(edit: Edit, { made, missed }: ReturnType<typeof recordOf>, known: Unexplained[]): boolean {
  return known.some(({ edit: earlier, conditions }) => {
    const count = (some: Sample[]) => some.filter((sample) => datedOf(sample).meets(...conditions)).length;
    return earlier && sameEdit({ ...earlier, line: edit.line }, edit) && count(made) > count(missed);
  });
}

/** The edits of a hypothesis that are not known yet. Undefined if any of its edits is junk. */
export function newEdits(hypothesis: Hypothesis, samples: Sample[], known: Unexplained[]): Edit[] | undefined {
  const fresh: Edit[] = [];
  let [unpatterned, sometimes] = [0, 0];
  const conditional = new Set<string>();
  for (const edit of hypothesis.edits) {
    const record = recordOf(hypothesis, edit, samples);
    if (holdsAgain(edit, record, known)) continue;
    const { made, missed } = record;
    const when = whenMade(record);
    const isAlways = when?.[0]?.length === 0;
    const others = hypothesis.edits.filter((other) => other !== edit);
    const isOfRounding = (one: Sample) =>
      distance(matchWith(hypothesis.policy, one, others).expected, one.observed) <= ROUNDING_GAP;
    if (made.length < 2 || made.length < GIVEN_MIN[isAlways ? "always" : "sometimes"] * (made.length + missed.length))
      return undefined;
    // Another answer on every case is another policy.
    if (isAlways && "dimension" in edit && (!edit.line || samples[0]?.role === "cancellation")) return undefined;
    // A unit more or less, now and then, is what any unknown way of rounding looks like.
    if (!when && made.every(isOfRounding)) return undefined;
    // With no pattern to hold it to, it must be the whole story.
    if (!when && (missed.length > LAPSES_MAX * made.length || hasRare(hypothesis.policy))) return undefined;
    if (!when) unpatterned++;
    // Two edits of one figure, or under one condition, are pieces of a rule that we have no words for.
    const marks = isAlways
      ? []
      : [
          ...(when ?? []).flat().map(({ name }) => name),
          "slot" in edit ? `${edit.slot} ${edit.op} ${edit.line}` : editKey(edit),
        ];
    if (marks.some((mark) => conditional.has(mark))) return undefined;
    for (const mark of marks) conditional.add(mark);
    if (!isAlways) sometimes++;
    fresh.push(edit);
  }
  return unpatterned > 0 && sometimes > 1 ? undefined : fresh;
}
