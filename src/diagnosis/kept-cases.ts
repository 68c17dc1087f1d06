import { anonymous, hasMetadata, namesCustomer } from "../cases/anonymous.js";
import type { Cause } from "../checks/cause.js";
import { priceOf } from "../checks/extent.js";
import type { Witness } from "../checks/finding.js";
import { answersIn } from "../checks/judge.js";
import type { Recorded } from "../world/observation.js";
import type { Inquiry } from "./inquiry.js";
import { scenarioKey } from "./regression.js";

const KEPT_MAX = { free: 4, paid: 2 };

/**
 * The cases by which a finding is tested again: its example, and those with the widest gaps. They lose their
 * customers' ids, unless it shows only under those, or they have metadata.
 */
export async function casesToKeep(
  inquiry: Inquiry,
  cause: Cause,
  example: Recorded,
  samples: Recorded[],
): Promise<Recorded[]> {
  const widths = samples.map((recorded) => {
    const { gap = 0, size = Math.abs(gap) } = inquiry.hitOf(cause, recorded) ?? {};
    return { recorded, amount: size, share: size / priceOf(recorded.case) };
  });
  const widest = (["amount", "share"] as const).flatMap(
    (by) => widths.toSorted((a, b) => b[by] - a[by])[0]?.recorded ?? [],
  );
  const distinct = new Map([example, ...widest, ...samples].map((one) => [scenarioKey(one), one]));
  const kept = [...distinct.values()].slice(0, KEPT_MAX[inquiry.isPaid() ? "paid" : "free"]);
  if (cause.kind === "pin" || !kept.some((one) => namesCustomer(one.case))) return kept;
  if (kept.some((one) => hasMetadata(one.case))) return kept;

  const twins = kept.map((recorded) => ({ ...recorded, case: anonymous(recorded.case) }));
  if (!inquiry.caller || cause.kind === "unstable") return twins;
  const showing = (await inquiry.ask(twins, { purpose: "shrinking" })).filter((twin) => inquiry.hitOf(cause, twin));
  return showing.length > 0 ? showing : kept;
}

/** What each agent that departs on these cases gave, beside what was due. */
export function witnessesOf({ judge, lens }: Inquiry, cause: Cause, cases: Recorded[]): Witness[] {
  const pair = ({ credit, charge }: { credit: number; charge: number }) => ({ credit, charge });
  return cases.map((recorded) => {
    const amounts = answersIn(lens, judge.judge(recorded)).flatMap(({ place, agent, departure }) =>
      departure && cause.kind === "unexplained" && (cause.agent ?? place) === place
        ? [[agent.profile.name, { due: pair(departure.due), given: pair(departure.given) }]]
        : [],
    );
    return { case: recorded.case, amounts: Object.fromEntries(amounts) };
  });
}
