import type { Role } from "../cases/request.js";
import type { Policy } from "./dimensions.js";
import type { Edit } from "./edits/edit.js";
import { billedAt } from "./life/walk.js";
import { type Amounts, prorate } from "./model.js";
import type { Terms } from "./terms.js";
import { Working, type WorkingLine } from "./working.js";

/** What the model gives for a case of one step, or for one instant of a life. */
export function amountsOf(working: Working, terms: Terms, role: Role, edits?: Edit[]): Amounts {
  return terms.inLife ? billedAt(working, terms.inLife) : prorate(working, terms, role, edits);
}

/** The arithmetic of that, line by line. */
export function workingOf(policy: Policy, terms: Terms, role: Role): WorkingLine[] {
  const written: WorkingLine[] = [];
  amountsOf(new Working(policy, undefined, written), terms, role);
  return written;
}
