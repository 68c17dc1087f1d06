import type { Cause } from "../../checks/cause.js";
import type { CauseTally } from "../../checks/cause-tally.js";
import type { Finding } from "../../checks/finding.js";
import { laws } from "../../checks/life/laws.js";
import type { Known } from "../../rulings/known.js";
import type { RunCases } from "../sources.js";

// An agent whose own departure takes its credit above the price, or breaks a law, has one bug and gets one finding. A way
// for a customer to gain is the exception: it needs its own steps.

const lawOf = (cause: Cause) => laws.find(({ name }) => cause.kind === "violation" && cause.property === name);

export function isKnown(id: string, { plan }: RunCases, { earlier, live }: Known): boolean {
  const findings = [...(plan.baseline ?? []), ...earlier.map(({ finding }) => finding)];
  return findings.some((finding) => finding.id === id) || live.some(({ findingId }) => findingId === id);
}

/** A shared departure may be only noted, so the violation that follows from it stays. So does one that is already known. */
export function isOnlySymptom({ cause, symptomOf }: CauseTally, isKnownFinding: boolean): boolean {
  const sources = [...(symptomOf?.values() ?? [])];
  return (
    !isKnownFinding &&
    cause.kind === "violation" &&
    (cause.property === "credit-ceiling" || (!!lawOf(cause) && !lawOf(cause)?.isOfGain)) &&
    sources.length > 0 &&
    sources.every((one) => one.kind === "unexplained" && one.agent !== undefined)
  );
}

/** A departure that mostly takes the credit above the price is that violation. */
export function withSymptom({ detail, cases }: Finding, symptom: CauseTally): Partial<Finding> {
  const isMostly = symptom.cases * 2 >= cases;
  const law = lawOf(symptom.cause);
  if (law)
    return { detail: `${detail} On ${isMostly ? "most" : "some"} of its cases it breaks the law "${law.name}".` };
  return {
    detail: `${detail} On ${isMostly ? "most" : "some"} of its cases the credit is above the plan's list price.`,
    ...(isMostly && { kind: "violation", property: "credit-ceiling" }),
  };
}
