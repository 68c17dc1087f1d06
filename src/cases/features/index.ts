import type * as z from "zod";
import type { CoreCase, Interval } from "../core.js";
import type { Life } from "../life/steps.js";
import { addOns } from "./add-ons.js";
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
import { pauses } from "./pauses.js";
import { priceEdits } from "./price-edits.js";
import { priorCredits } from "./prior-credits.js";
import { seats } from "./seats.js";
import { talk } from "./talk.js";
import { tax } from "./tax.js";
import { threshold } from "./threshold.js";
import { tiers } from "./tiers.js";
import { timeZones } from "./time-zones.js";
import { trials } from "./trials.js";
import { unpaidInvoices } from "./unpaid-invoices.js";
import { usage } from "./usage.js";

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
  addOns,
  tiers,
  usage,
  pauses,
};
/** `cases.features` doesn't list these: one comes with a user's own cases, and one with an agent that talks. */
const unlisted = [metadata, talk];

type WithField = Extract<(typeof generated)[Feature] | (typeof unlisted)[number], { field: string }>;
type ColumnsOf<F> = F extends { columns: infer Columns } ? keyof Columns : never;
export type Feature = keyof typeof generated;
export type FeatureFields = { [F in WithField as F["field"]]?: z.output<F["schema"]> };
type Case = CoreCase & FeatureFields;

export const featureDefinitions: Record<Feature, CaseFeature<Case>> = generated;
export const features = Object.keys(generated) as Feature[];
export const defaultFeatures = features.filter((feature) => generated[feature].onByDefault);

/** Released examples, messages and triggers depend on these being read, shrunk and worded before the rest. */
const first = [history, discounts, tax, unpaidInvoices, trials, priorCredits, priceEdits];
export const allFeatures = [...new Set<CaseFeature<Case>>([...first, ...Object.values(generated), ...unlisted])];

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

export function featuresIn(subject: Case | Life): Feature[] {
  return features.filter((feature) => {
    const { isIn, overLives } = featureDefinitions[feature];
    return "steps" in subject ? overLives?.isIn(subject) : isIn(subject);
  });
}

/** The features that can be varied in lives, or in cases of one step. */
export function featuresFor(lives: boolean | undefined): Feature[] {
  return features.filter((one) =>
    lives ? featureDefinitions[one].overLives : !featureDefinitions[one].isOfLivesAlone,
  );
}

/** What the generator varies. */
export interface CaseSettings extends Lists {
  features: Feature[];
  /** The cases are whole lives. */
  lives?: true;
  /** An agent holds conversations, so each case says how its customer behaves. */
  talks?: true;
}

/** Whether these settings could have given the case, so that their agents must know every feature in it. */
export function isCaseOf({ features: varied, currencies, timeZones, lives }: CaseSettings, subject: Case | Life) {
  if ("steps" in subject !== !!lives) return false;
  const listed: Partial<Record<Feature, boolean>> = {
    currencies: currencies?.includes(subject.customer.currency),
    timeZones: timeZones?.includes(subject.customer.timeZone),
  };
  return featuresIn(subject).every((feature) => varied.includes(feature) || listed[feature]);
}
