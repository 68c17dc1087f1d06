import type { Plan } from "../cases/case.js";
import type { Billed } from "../cases/life/invoice.js";
import type { Role } from "../cases/request.js";
import { amountsOf } from "./amounts-of.js";
import { type Dimension, fineDimensions, type Policy } from "./dimensions.js";
import type { Edit } from "./edits/edit.js";
import { anyPolicy, type Family, readerOf } from "./family.js";
import { walk } from "./life/walk.js";
import type { Amounts } from "./model.js";
import type { Terms } from "./terms.js";
import { Working } from "./working.js";

/**
 * Which of the model's amounts an answer can be held to: `all` for a ledger, only the `credit` for one that is broken,
 * and `lines` or the `net` for a reply of amounts. A ledger of which only the net counts still shows its tax and carry.
 */
export type Shows = "all" | "lines" | "credit" | "net" | "net-and-tax";

export const isNet = (shows: Shows | undefined) => shows === "net" || shows === "net-and-tax";

/** The amounts as such an answer would give them. A net is laid out as a credit or as a charge. */
export function asShown(amounts: Amounts, shows: Shows): Amounts {
  if (shows === "all" || shows === "credit") return amounts;
  const { credit, charge, tax, carried } = amounts;
  const both = shows === "lines" ? 0 : Math.min(credit, charge);
  const isWhole = shows === "net-and-tax";
  return { credit: credit - both, charge: charge - both, tax: isWhole ? tax : 0, carried: isWhole ? carried : 0 };
}

export const netOf = ({ credit, charge }: Pick<Amounts, "credit" | "charge">) => charge - credit;

/** The amount that says most of a policy: the credit or, where a net is all there is, what that leaves the customer. */
export const leadOf = ({ credit, charge }: Amounts, shows: Shows) => (isNet(shows) ? credit - charge : credit);

/** What an agent made of one case. */
export interface Sample {
  terms: Terms;
  role: Role;
  /** Laid out by `asShown`. */
  observed: Amounts;
  shows: Shows;
  /** Those that the agent is taken to have made on this case. */
  edits?: Edit[] | undefined;
  /** The case was picked for having gone wrong, so it says nothing of how often the agent slips. */
  isPicked?: boolean;
  /** Where the sample is a whole life, all that was billed. `observed` is then one instant of it. */
  whole?: Billed | undefined;
}

/** A `slip` is right but for a rounding that floating-point code can send either way. */
export type Closeness = "exact" | "slip" | "miss";

export interface Match {
  expected: Amounts;
  /** Of a net, this is the whole net. */
  credit: Closeness;
  /** The charge, the tax and what is carried. */
  rest: Closeness;
}

const BOUNDARIES_MAX = 4;

export const sameRest = (a: Amounts, b: Amounts) => a.charge === b.charge && a.tax === b.tax && a.carried === b.carried;
export const sameAmounts = (a: Amounts, b: Amounts) => a.credit === b.credit && sameRest(a, b);

export function predict(policy: Policy, terms: Terms, role: Role, edits?: Edit[]): Amounts {
  return amountsOf(new Working(policy), terms, role, edits);
}

/** A number that differs wherever the answers do. Of a life, it covers every invoice. */
export function fingerprint(
  policy: Policy & { missing?: Dimension | undefined },
  terms: Terms,
  role: Role,
  shows: Shows,
): number {
  if (!terms.inLife) {
    const { credit, charge, tax, carried } = asShown(predict(policy, terms, role), shows);
    return credit + charge * Math.SQRT2 + tax * Math.PI + carried * Math.E;
  }
  const { invoices, refused } = walk(terms.inLife.timed, policy, { after: () => !policy.missing });
  let sum = refused.reduce((total, step) => total + Math.sqrt(step + 1), 0);
  for (const { at, credit, charge } of invoices)
    sum += (charge - credit * (isNet(shows) ? 1 : Math.SQRT2)) * (1 + (at % 9973));
  return sum;
}

/** How many of the case's roundings fall where floating-point code could go either way. */
export function boundariesIn(policy: Policy, terms: Terms, role: Role, edits?: Edit[]): number {
  const working = new Working(policy, 0);
  amountsOf(working, terms, role, edits);
  return working.boundaries;
}

/** The most that the fine dimensions which a policy leaves open can move the amount for one plan. */
export function roundingReach(
  { roundAt, fractionDigits = "2", roundTo }: Family,
  { source }: Terms,
  plan: Plan,
): number {
  const { billedUnitAmount = 0, cycleDays, currencyDecimals, discount } = source;
  const may = (place: typeof roundAt) => (roundAt ?? place) === place;
  const unit = roundTo === "minor" ? 1 : 10 ** currencyDecimals;
  const ofShare = may("fraction")
    ? (Math.max(plan.unitAmount, billedUnitAmount) * plan.seats) / 10 ** Number(fractionDigits)
    : 0;
  return (
    3 +
    ofShare +
    (may("daily-rate") ? cycleDays : 0) +
    (may("seat") ? plan.seats : 1) * unit +
    (discount ? plan.seats : 0)
  );
}

/** Whether no way of rounding that the family leaves open could bring the leading amount to the one observed. */
function isOutOfReach(family: Family, { terms, role, observed, shows }: Sample, expected: Amounts): boolean {
  const { plan, newPlan } = terms.source;
  const ofCharge = isNet(shows) && role === "proration" && newPlan ? roundingReach(family, terms, newPlan) : 0;
  return Math.abs(leadOf(expected, shows) - leadOf(observed, shows)) > roundingReach(family, terms, plan) + ofCharge;
}

export function compare(policy: Policy, { terms, role, observed, shows, edits }: Sample): Match {
  const expected = asShown(predict(policy, terms, role, edits), shows);
  const rest = shows === "credit" || sameRest(expected, observed) ? "exact" : "miss";
  return { expected, credit: leadOf(expected, shows) === leadOf(observed, shows) ? "exact" : "miss", rest };
}

export function allowSlips(policy: Policy, { terms, role, observed, shows, edits }: Sample, match: Match): Match {
  if (match.credit === "exact" && match.rest === "exact") return match;
  const ways = 1 << Math.min(BOUNDARIES_MAX, boundariesIn(policy, terms, role, edits));
  for (let slips = 1; slips < ways; slips++) {
    const slipped = asShown(amountsOf(new Working(policy, slips), terms, role, edits), shows);
    if (leadOf(slipped, shows) !== leadOf(observed, shows)) continue;
    if (match.credit === "miss") match.credit = "slip";
    if (match.rest === "miss" && sameRest(slipped, observed)) match.rest = "slip";
  }
  return match;
}

export function matchPolicy(policy: Policy, sample: Sample): Match {
  return allowSlips(policy, sample, compare(policy, sample));
}

export interface FamilyMatch {
  match: Match;
  /** A dimension that the family leaves open and that could change the match. */
  missing: Dimension | undefined;
}

export const unlessFine = (missing: Dimension | undefined) =>
  missing && fineDimensions.has(missing) ? undefined : missing;

export function matchFamily(family: Family, sample: Sample): FamilyMatch {
  const reader = readerOf(family);
  const match = compare(reader, sample);
  const { missing } = reader;
  if (isOutOfReach(family, sample, match.expected)) return { match, missing: unlessFine(missing) };
  return { match: missing ? match : allowSlips(reader, sample, match), missing };
}

/** Takes for exact whatever some way of rounding might make so, which spares trying them all. */
export function matchRoughly(family: Family, sample: Sample): FamilyMatch {
  const { terms, role, observed, shows, edits } = sample;
  const reader = readerOf(family);
  const expected = asShown(predict(reader, terms, role, edits), shows);
  const { plan, newPlan = plan } = terms.source;
  // The same for every family, or one that rounds coarsely would seem to explain the outliers too.
  const reach = roundingReach(anyPolicy, terms, plan);
  const isCreditNear = !isOutOfReach(anyPolicy, sample, expected);
  const isChargeNear =
    shows === "credit" ||
    Math.abs(expected.charge - observed.charge) <= 2 * reach + roundingReach(anyPolicy, terms, newPlan);
  const match: Match = { expected, credit: isCreditNear ? "exact" : "miss", rest: isChargeNear ? "exact" : "miss" };
  return { match, missing: unlessFine(reader.missing) };
}
