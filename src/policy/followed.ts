import { planTotal } from "../cases/case.js";
import type { Family } from "./family.js";
import { completePolicy } from "./fit.js";
import { isOfLife, type LifeSample, matchLife } from "./life/match.js";
import { leadOf, matchPolicy, type Sample } from "./match.js";
import { paidFor } from "./model.js";

/** An agent must follow a policy on this share of cases to be said to have it. */
export const FOLLOWED_MIN = 0.4;

/** One for each instant up to the first miss. What a step bills says more than a renewal does. */
function resultsOver(policy: Family, sample: LifeSample) {
  const { match, instants } = matchLife(policy, sample);
  const times = sample.terms.inLife?.timed.times ?? [];
  return instants.map((at, place) => ({
    isGiven: match.credit !== "miss" || place < instants.length - 1,
    isTelling: times.lastIndexOf(at) > 0,
  }));
}

/** The share of samples whose credit the policy gives. Nothing, or the whole price, is too easy to hit to vouch alone. */
export function followedShare(family: Family | undefined, samples: Sample[]): number {
  if (!family) return 0;
  const policy = completePolicy(family);
  const results = samples.flatMap((sample) => {
    if (isOfLife(sample)) return resultsOver(policy, sample);
    const { credit, expected } = matchPolicy(policy, sample);
    const price = paidFor(sample.terms.source);
    const isPart = (amount: number) =>
      amount > 0 && Math.abs(amount - price) > 1 && amount !== planTotal(sample.terms.source.plan);
    const isTelling = [expected, sample.observed].some((amounts) => isPart(Math.abs(leadOf(amounts, sample.shows))));
    return { isGiven: credit !== "miss", isTelling };
  });
  const share = (some: typeof results) =>
    some.length === 0 ? 1 : some.filter(({ isGiven }) => isGiven).length / some.length;
  return Math.min(share(results), share(results.filter(({ isTelling }) => isTelling)));
}

export const isFollowed = (family: Family | undefined, samples: Sample[]) =>
  samples.length > 0 && followedShare(family, samples) >= FOLLOWED_MIN;
