import type { Role } from "../cases/request.js";
import type { Policy } from "./dimensions.js";
import type { Family } from "./family.js";

export type Timing = Policy["timing"];

export function waitsForPeriodEnd(timing: Timing, oldTotal: number, newTotal: number): boolean {
  return timing === "period-end" || (timing === "upgrades-now" && newTotal < oldTotal);
}

/** Of a change that keeps the billing interval. */
export function startsNewPeriod(rule: Policy["newPeriod"], oldTotal: number, newTotal: number): boolean {
  return rule === "always" || (rule === "upgrades" && newTotal > oldTotal) || (rule === "from-free" && oldTotal === 0);
}

/**
 * The timing of each family that an agent may be following; undefined where it is not known. A cancellation that waits
 * posts the same as one that credits nothing, so only a ruling tells those apart.
 */
export function possibleTimings(fitted: Family[], ruled: Family, role: Role): (Timing | undefined)[] {
  const neverCredits = ({ timing, settlement }: Family) => timing !== "now" || settlement === "none";
  const isSilent = fitted.length === 0 || (role === "cancellation" && fitted.some(neverCredits));
  const timings = fitted.map(({ timing }) => timing ?? ruled.timing);
  // An agent that can be read as conforming is.
  return isSilent || (ruled.timing && timings.includes(ruled.timing)) ? [ruled.timing] : timings;
}
