import type { Case } from "../cases/case.js";
import { mirrorOf } from "../cases/mirror.js";
import type { Family } from "../policy/family.js";
import { Fitting } from "../policy/fitting.js";
import type { Sample } from "../policy/match.js";
import { termsOf } from "../policy/terms.js";

/** Fewer charges than this can be explained by almost anything. */
const CHARGES_MIN = 12;

/** The policy under which each charge is the credit for leaving the new plan. It shows what a house rule does to credits. */
export function policyOfCharges(samples: Sample[]): Family | undefined {
  const mirrors = samples.flatMap(({ terms: { source }, role, observed, creditOnly }): Sample[] => {
    if (creditOnly || role !== "proration" || !source.newPlan?.unitAmount || source.newPlan.interval) return [];
    const terms = termsOf(mirrorOf(source as Case));
    return [{ terms, role: "cancellation", observed: { ...observed, credit: observed.charge }, creditOnly: true }];
  });
  if (mirrors.length < CHARGES_MIN) return undefined;
  const fitting = new Fitting({ settlement: "balance", timing: "now", excessCredit: "given" }, mirrors);
  const [best] = fitting.fits(mirrors) ? fitting.best() : [];
  return best && { ...best, settlement: undefined, chargeBasis: "like-credit" };
}
