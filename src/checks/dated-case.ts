import type { Case } from "../cases/case.js";
import { type Span, type Terms, termsOf } from "../policy/terms.js";
import { conditionHolds } from "./conditions.js";
import type { Condition } from "./finding.js";

/** A case whose instants are parsed once, and only if a check needs them. */
export class DatedCase {
  readonly case: Case;
  private parsed: Terms | undefined = undefined;

  constructor(subject: Case) {
    this.case = subject;
  }

  get terms(): Terms {
    this.parsed ??= termsOf(this.case);
    return this.parsed;
  }

  get span(): Span {
    return this.terms.span;
  }

  meets(...conditions: Condition[]): boolean {
    return conditions.every((condition) => conditionHolds(condition, this.case, this.span));
  }
}

export const dated = (subject: Case) => new DatedCase(subject);
