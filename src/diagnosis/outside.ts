import { triggerText } from "../checks/conditions.js";
import type { Finding } from "../checks/finding.js";
import { allHold, dated } from "../checks/triggers.js";
import { waysOf } from "../rulings/ceiling.js";
import type { Known } from "../rulings/knowledge.js";
import type { Assembled } from "./assemble.js";
import { samplesOf } from "./refine.js";
import type { RunOutline, StoredCases } from "./sources.js";

const CASES_MAX = 200;

/** A violation keeps its id on whatever cases it shows. This counts those that each trigger known of it leaves out. */
export function withCasesOutside(
  { finding, bucket }: Assembled,
  stored: StoredCases,
  { baseline = [] }: RunOutline,
  known: Known,
): Finding {
  const earlier = [...baseline, ...[...known.findings, ...known.earlier].map((row) => row.finding)];
  const triggers = [
    ...[finding, ...earlier].filter(({ id }) => id === finding.id),
    ...known.live.filter((ruling) => ruling.kind === "acceptance").filter(({ findingId }) => findingId === finding.id),
  ].flatMap(({ ceiling }) => (ceiling?.when ? [ceiling.when] : []));
  if (!finding.ceiling || triggers.length === 0 || bucket.cases === 0) return finding;
  const cases = samplesOf(stored, bucket, CASES_MAX).map((recorded) => dated(recorded.case));
  const ways = Object.fromEntries(
    triggers.map((when) => [triggerText(when), cases.filter((one) => !allHold(when, one)).length]),
  );
  return { ...finding, ceiling: { ...finding.ceiling, outside: waysOf({ ways, seen: cases.length }, finding.rate) } };
}
