import type { Rounding } from "../billing/rounding.js";
import type { Role } from "../cases/request.js";
import { type Policy, withValue } from "./dimensions.js";
import type { Edit } from "./edits/edit.js";
import { asShown, leadOf, predict, type Sample, type Shows } from "./match.js";
import type { Terms } from "./terms.js";

/** The ways of rounding that differ only on an exact half, so that each can pass for another that slips. */
export const halfWays: Rounding[] = ["half-up", "half-even", "half-down"];

const LEAD_MIN = 3;
const ODDS_MIN = 2;

/** The credit, or the net, that a policy gives under each of those ways. */
export function creditsByWay(policy: Policy): (terms: Terms, role: Role, shows: Shows, edits?: Edit[]) => number[] {
  const policies = halfWays.map((way) => withValue(policy, "rounding", way));
  return (terms, role, shows, edits) =>
    policies.map((one) => leadOf(asShown(predict(one, terms, role, edits), shows), shows));
}

/** For each way, the others that explain clearly fewer of the ties among these samples. */
export function waysBeaten(policy: Policy, samples: Sample[]): Map<Rounding, Rounding[]> {
  const creditsOf = creditsByWay(policy);
  const matches = samples.map(({ terms, role, observed, shows, edits }) =>
    creditsOf(terms, role, shows, edits).map((credit) => credit === leadOf(observed, shows)),
  );
  const wins = (one: number, other: number) => matches.filter((gives) => gives[one] && !gives[other]).length;
  const beats = (one: number, other: number) =>
    wins(one, other) >= Math.max(wins(other, one) + LEAD_MIN, wins(other, one) * ODDS_MIN);
  return new Map(halfWays.map((way, one) => [way, halfWays.filter((_, other) => beats(one, other))]));
}
