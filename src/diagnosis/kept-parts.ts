import { writtenIn } from "../checks/judge.js";
import type { Tally } from "../checks/tally.js";
import { propertyOfPart } from "../checks/world/kept.js";
import type { Known } from "../rulings/knowledge.js";
import { type KeptPart, keptParts } from "../world/holdings.js";
import type { Recorded } from "../world/observation.js";
import { findingId } from "./describe.js";
import type { Inquiry } from "./inquiry.js";
import type { RunOutline } from "./sources.js";

/** True if it was news. */
function learnWrites(inquiry: Inquiry, writtenBy: (place: number) => KeptPart[]): boolean {
  let isNews = false;
  for (const [place, { writes: before = [] }] of inquiry.analysis.agents.entries()) {
    const seen = writtenBy(place);
    const writes = keptParts.filter((part) => before.includes(part) || seen.includes(part));
    if (writes.length === before.length) continue;
    inquiry.learnOf(place, { writes });
    isNews = true;
  }
  return isNews;
}

export const learnWritesFromCases = (inquiry: Inquiry, cases: Recorded[]) =>
  learnWrites(inquiry, (place) =>
    cases.flatMap(({ observations }) => observations[place] ?? []).flatMap(({ trace }) => trace?.kept?.writes ?? []),
  );

/** True if an agent first wrote a part late in the run, so that the cases must be judged again. */
export const learnWritesFromTally = (inquiry: Inquiry, { counts }: Tally) =>
  learnWrites(inquiry, (place) => writtenIn(counts[place]));

/** By agent, the parts that a finding is about, whether the database, a baseline or an acceptance knows of it. */
export function owedParts(
  comparison: string,
  { agents, baseline = [] }: Pick<RunOutline, "agents" | "baseline">,
  { earlier, live }: Known,
): KeptPart[][] {
  const names = agents.map(({ name }) => name);
  const ids = new Set([
    ...earlier.map(({ finding }) => finding.id),
    ...baseline.map(({ id }) => id),
    ...live.map((ruling) => ruling.findingId),
  ]);
  return agents.map((_, agent) =>
    keptParts.filter((part) =>
      ids.has(findingId(comparison, names, { kind: "violation", agent, property: propertyOfPart[part] })),
    ),
  );
}
