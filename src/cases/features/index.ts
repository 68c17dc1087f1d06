import type * as z from "zod";
import type { CoreCase, Interval } from "../core.js";
import { anchorTimes } from "./anchor-times.js";
import { billingAnchors } from "./billing-anchors.js";
import { currencies } from "./currencies.js";
import type { CaseFeature, ColumnDefinition, FieldFeature, Lists } from "./define.js";
import { discounts } from "./discounts.js";
import { fractionalRates } from "./fractional-rates.js";
import { history } from "./history.js";
import { intervalChanges } from "./interval-changes.js";
import { invoicedAmounts } from "./invoiced-amounts.js";
import { metadata } from "./metadata.js";
import { priceEdits } from "./price-edits.js";
import { priorCredits } from "./prior-credits.js";
import { seats } from "./seats.js";
import { tax } from "./tax.js";
import { threshold } from "./threshold.js";
import { timeZones } from "./time-zones.js";
import { trials } from "./trials.js";
import { unpaidInvoices } from "./unpaid-invoices.js";

/** By the names that `cases.features` takes. Add to the end: with all of them on, their order decides the cases. */
const generated = {
  seats,
  history,
  currencies,
  timeZones,
  anchorTimes,
  discounts,
  tax,
  unpaidInvoices,
  trials,
  priorCredits,
  intervalChanges,
  threshold,
  priceEdits,
  fractionalRates,
  billingAnchors,
  invoicedAmounts,
};
/** These come only with a user's own cases. */
const neverGenerated = [metadata];

type WithField = Extract<(typeof generated)[Feature] | (typeof neverGenerated)[number], { field: string }>;
type ColumnsOf<F> = F extends { columns: infer Columns } ? keyof Columns : never;
export type Feature = keyof typeof generated;
export type FeatureFields = { [F in WithField as F["field"]]?: z.output<F["schema"]> };
type Case = CoreCase & FeatureFields;

export const featureDefinitions: Record<Feature, CaseFeature<Case>> = generated;
export const features = Object.keys(generated) as Feature[];
export const defaultFeatures = features.filter((feature) => generated[feature].onByDefault);

/** Released examples, messages and triggers depend on these being read, shrunk and worded before the rest. */
const first = [history, discounts, tax, unpaidInvoices, trials, priorCredits, priceEdits];
export const allFeatures = [...new Set<CaseFeature<Case>>([...first, ...Object.values(generated), ...neverGenerated])];

export const fieldFeatures = allFeatures.filter(
  (feature): feature is FieldFeature<keyof FeatureFields, z.ZodType, string, Case> => "field" in feature,
);
export const derivedFeatures = fieldFeatures.filter(({ derive }) => derive);
export const featureSchemas = Object.fromEntries(
  fieldFeatures.map(({ field, schema }) => [field, schema.optional()]),
) as {
  [F in WithField as F["field"]]: z.ZodOptional<F["schema"]>;
};
export const featureColumns: Record<ColumnsOf<WithField>, ColumnDefinition> = Object.assign(
  {},
  ...fieldFeatures.map(({ columns }) => columns),
);

/** Half-years are left to those who list them: few agents know the word. */
export const defaultIntervals: Interval[] = ["week", "month", "quarter", "year"];

export function featuresIn(subject: Case): Feature[] {
  return features.filter((feature) => featureDefinitions[feature].isIn(subject));
}

/** What the generator varies. */
export interface CaseSettings extends Lists {
  features: Feature[];
}

/** Whether these settings could have given the case, so that their agents must know every feature in it. */
export function isCaseOf({ features: varied, currencies, timeZones }: CaseSettings, subject: Case): boolean {
  const listed: Partial<Record<Feature, boolean>> = {
    currencies: currencies?.includes(subject.customer.currency),
    timeZones: timeZones?.includes(subject.customer.timeZone),
  };
  return featuresIn(subject).every((feature) => varied.includes(feature) || listed[feature]);
}
