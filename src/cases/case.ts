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
  const { currency, timeZone } = input.customer;
  const startDay = localDay(timeZone, parseInstant(input.period.start));
  const cycleDays = localDay(timeZone, parseInstant(input.period.end)) - startDay;
  const day = Math.min(cycleDays, localDay(timeZone, parseInstant(input.effectiveAt)) - startDay + 1);
  return { ...input, cycleDays, day, currencyDecimals: input.currencyDecimals ?? currencyDecimals(currency) };
}
