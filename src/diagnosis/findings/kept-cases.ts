import { anonymous, hasMetadata, namesCustomer } from "../../cases/anonymous.js";
import type { Cause, Unexplained } from "../../checks/cause.js";
import { priceOf } from "../../checks/extent.js";
import type { Witness } from "../../checks/finding.js";
import type { Recorded } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";
import { scenarioKey } from "../earlier/regression.js";

/**
 * The cases by which a finding is tested again: its example, and those with the widest gaps. They lose their
 * customers' ids, unless it shows only under those, or they have metadata.
 */
export async function casesToKeep(
  diagnosis: Diagnosis,
  cause: Cause,
  example: Recorded,
  samples: Recorded[],
): Promise<Recorded[]> {
  const widths = samples.map((recorded) => {
    const { gap = 0, size = Math.abs(gap) } = diagnosis.mismatchOf(cause, recorded) ?? {};
    return { recorded, amount: size, share: size / priceOf(recorded.case) };
  });
  const widest = (["amount", "share"] as const).flatMap(
    (by) => widths.toSorted((a, b) => b[by] - a[by])[0]?.recorded ?? [],
  );
  const distinct = new Map([example, ...widest, ...samples].map((one) => [scenarioKey(one), one]));
  const kept = [...distinct.values()].slice(0, diagnosis.effort().keptCases);
  if (cause.kind === "pin" || !kept.some((one) => namesCustomer(one.case))) return kept;
  if (kept.some((one) => hasMetadata(one.case))) return kept;

  const twins = kept.map((recorded) => ({ ...recorded, case: anonymous(recorded.case) }));
  if (!diagnosis.state.asker || cause.kind === "unstable") return twins;
  const showing = (await diagnosis.ask(twins, { purpose: "shrinking" })).filter((twin) =>
    diagnosis.mismatchOf(cause, twin),
  );
  return showing.length > 0 ? showing : kept;
}

/** What each agent that departs on these cases gave, beside what was due. */
export function witnessesOf(diagnosis: Diagnosis, cause: Unexplained, cases: Recorded[]): Witness[] {
  const pair = ({ credit, charge }: { credit: number; charge: number }) => ({ credit, charge });
  return cases.map((recorded) => {
    const departing = diagnosis.judge
      .judgeFor(cause, recorded)
      .answers.filter(({ departure, made, place }) => (departure || made) && (cause.agent ?? place) === place);
    const amounts = departing.map(({ agent, due, observed }) => [
      agent.name,
      { due: pair(due), given: pair(observed) },
    ]);
    return { case: recorded.case, amounts: Object.fromEntries(amounts) };
  });
}
