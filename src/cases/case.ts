import { parseInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { localDay } from "../billing/zone.js";
import type { CoreCase } from "./core.js";
import type { FeatureFields } from "./features/index.js";

export * from "./core.js";

export interface Case extends CoreCase, FeatureFields {}
export type Discount = NonNullable<Case["discount"]>;

/** A case as a user may write it: the fields that can be derived are left out. */
export interface CaseInput extends Omit<Case, "cycleDays" | "day" | "currencyDecimals"> {
  currencyDecimals?: number;
}

/** Adds the derived fields, replacing any that are there. */
export function completeCase(input: CaseInput): Case {
  const decimals = input.currencyDecimals ?? currencyDecimals(input.customer.currency);
  return countDays({ ...input, cycleDays: 0, day: 0, currencyDecimals: decimals });
}

/** Sets the fields that follow from the case's dates, in place. */
export function countDays(subject: Case): Case {
  const { timeZone } = subject.customer;
  const startDay = localDay(timeZone, parseInstant(subject.period.start));
  subject.cycleDays = localDay(timeZone, parseInstant(subject.period.end)) - startDay;
  subject.day = Math.min(subject.cycleDays, localDay(timeZone, parseInstant(subject.effectiveAt)) - startDay + 1);
  return subject;
}
