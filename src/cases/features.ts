import { parseInstant } from "../billing/instant.js";
import { localTime } from "../billing/zone.js";
import type { Case, Interval } from "./case.js";

interface FeatureDefinition {
  onByDefault: boolean;
  isIn(subject: Case): boolean;
}

const usual = (isIn: FeatureDefinition["isIn"]) => ({ onByDefault: true, isIn });
/** Off by default, since an agent must know the field. */
const optional = (isIn: FeatureDefinition["isIn"]) => ({ onByDefault: false, isIn });

export const featureDefinitions = {
  seats: usual((c) => c.plan.seats !== 1 || c.newPlan.seats !== 1),
  history: usual((c) => c.history.length > 0),
  currencies: usual((c) => c.customer.currency !== "USD"),
  timeZones: usual((c) => c.customer.timeZone !== "UTC"),
  anchorTimes: usual((c) => localTime(c.customer.timeZone, parseInstant(c.period.start)) !== 0),
  discounts: usual((c) => c.discount !== undefined),
  tax: optional((c) => c.tax !== undefined),
  unpaidInvoices: optional((c) => c.invoice !== undefined),
  trials: optional((c) => c.trialEndsAt !== undefined),
  priorCredits: optional((c) => c.priorCredit !== undefined),
  intervalChanges: optional((c) => c.newPlan.interval !== undefined),
  threshold: optional((c) => c.threshold !== undefined),
  priceEdits: optional((c) => c.billedUnitAmount !== undefined),
  fractionalRates: optional((c) =>
    [c.tax, c.discount].some((rate) => rate && "percent" in rate && !Number.isInteger(rate.percent)),
  ),
} satisfies Record<string, FeatureDefinition>;

export type Feature = keyof typeof featureDefinitions;
export const features = Object.keys(featureDefinitions) as Feature[];
export const defaultFeatures = features.filter((feature) => featureDefinitions[feature].onByDefault);

/** Half-years are left to those who list them: few agents know the word. */
export const defaultIntervals: Interval[] = ["week", "month", "quarter", "year"];

export function featuresIn(subject: Case): Feature[] {
  return features.filter((feature) => featureDefinitions[feature].isIn(subject));
}

/** What the generator varies. A list narrows it to the user's own values, whether or not the feature is on. */
export interface CaseSettings {
  features: Feature[];
  /** Unit amounts in minor units. */
  prices?: number[];
  currencies?: string[];
  timeZones?: string[];
  intervals?: Interval[];
}

/** Whether agents that are tested under these settings have to know all that the case holds. */
export function isCaseOf({ features: varied, currencies, timeZones }: CaseSettings, subject: Case): boolean {
  const listed: Partial<Record<Feature, boolean>> = {
    currencies: currencies?.includes(subject.customer.currency),
    timeZones: timeZones?.includes(subject.customer.timeZone),
  };
  return featuresIn(subject).every((feature) => varied.includes(feature) || listed[feature]);
}
