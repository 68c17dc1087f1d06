import { conditionHolds } from "../checks/conditions.js";
import { type FindingSummary, isFailing } from "../checks/finding.js";
import { termsOf } from "../policy/terms.js";
import { newsSince } from "./ceiling.js";

/** The same finding or, since a trigger may only be found later, one with no pattern whose example meets this one's. */
function earlierFormOf(finding: FindingSummary, baseline: FindingSummary[]): FindingSummary | undefined {
  const { id, comparison, subject, agent, conditions = [] } = finding;
  const isUnnamed = ({ example, ...other }: FindingSummary) =>
    other.comparison === comparison &&
    other.subject === subject &&
    other.agent === agent &&
    other.conditions?.length === 0 &&
    example !== undefined &&
    conditions.every((condition) => conditionHolds(condition, example.case, termsOf(example.case).span));
  return baseline.find((other) => other.id === id) ?? (conditions.length > 0 ? baseline.find(isUnnamed) : undefined);
}

/** Excuses each failing finding that is no more than the baseline's, and says of the others how they have grown. */
export function againstBaseline<F extends FindingSummary>(findings: F[], baseline: FindingSummary[]): F[] {
  const standing = baseline.filter(({ status, hiddenBy }) => status !== "fixed" && status !== "retired" && !hiddenBy);
  const compared = findings.map((finding): F => {
    const earlier = isFailing(finding) ? earlierFormOf(finding, standing) : undefined;
    // A ruling's own limits are not loosened by a baseline that kept to them.
    if (!earlier || (finding.lapsed && (earlier.status === "accepted" || earlier.status === "ruled"))) return finding;
    const news = newsSince(earlier, finding);
    return news ? { ...finding, lapsed: finding.lapsed ?? news } : { ...finding, inBaseline: true };
  });
  const isExcused = (id: string) =>
    compared.some((one) => one.id === id && (one.inBaseline || one.status === "accepted"));
  return compared.map((finding) => {
    const sources = finding.hiddenBy ? [finding.hiddenBy] : (finding.symptomOf ?? []);
    return isFailing(finding) && sources.length > 0 && sources.every(isExcused)
      ? { ...finding, inBaseline: true, lapsed: undefined }
      : finding;
  });
}
