import { type Case, FREE } from "./case.js";
import { rederived } from "./derive.js";
import { omit } from "./features/define.js";
import { fieldFeatures } from "./features/index.js";

/** The same customer leaving the new plan. The credit for that is worked out like this case's charge. */
export const mirrorOf = (subject: Case): Case =>
  rederived(
    fieldFeatures.reduce<Case>(
      (mirror, { field, ofOldPlan }) => (ofOldPlan && field in mirror ? omit(mirror, field) : mirror),
      { ...subject, plan: subject.newPlan, newPlan: FREE },
    ),
    subject,
  );
