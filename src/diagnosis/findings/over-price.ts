import type { CauseTally } from "../../checks/cause-tally.js";
import type { Finding } from "../../checks/finding.js";
import type { Known } from "../../rulings/known.js";
import type { RunCases } from "../sources.js";

// An agent whose own departure takes its credit above the price has one bug, and gets one finding.

export function isKnown(id: string, { plan }: RunCases, { earlier, live }: Known): boolean {
  const findings = [...(plan.baseline ?? []), ...earlier.map(({ finding }) => finding)];
  return findings.some((finding) => finding.id === id) || live.some(({ findingId }) => findingId === id);
}

/** A shared departure may be only noted, so the violation that follows from it stays. So does one that is already known. */
export function isOnlySymptom({ symptomOf }: CauseTally, isKnownFinding: boolean): boolean {
  const sources = [...(symptomOf?.values() ?? [])];
  return (
    !isKnownFinding &&
    sources.length > 0 &&
    sources.every((one) => one.kind === "unexplained" && one.agent !== undefined)
  );
}

/** A departure that mostly takes the credit above the price is that violation. */
export function withCreditOverPrice({ detail, cases }: Finding, symptom: CauseTally): Partial<Finding> {
  const isMostly = symptom.cases * 2 >= cases;
  return {
    detail: `${detail} On ${isMostly ? "most" : "some"} of its cases the credit is above the plan's list price.`,
    ...(isMostly && { kind: "violation", property: "credit-ceiling" }),
  };
}
