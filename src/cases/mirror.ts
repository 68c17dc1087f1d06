import type { Case } from "./case.js";
import { FREE } from "./draw-plans.js";

/** The same customer leaving the new plan, whose credit is worked out as the charge for it is. */
export const mirrorOf = ({ priorCredit, billedUnitAmount, invoice, ...subject }: Case): Case => ({
  ...subject,
  plan: subject.newPlan,
  newPlan: FREE,
});
