import { dimensionNames, dimensions, isUnusual } from "./dimensions.js";
import { expand, openPolicy } from "./expand.js";
import { type Match, matchPolicy, type Sample } from "./match.js";
import type { PartialPolicy } from "./working.js";

/** The credit leads: where an agent's charge follows another policy than its credit, the charge is what is wrong. */
const COSTS = { credit: { exact: 0, slip: 2, miss: 8 }, rest: { exact: 0, slip: 1, miss: 4 } };
/** Less than a miss, so that an unusual value is taken for the sake of one case but never for nothing. */
const UNUSUAL_COST = 3;
/** How far behind the best a policy may fall. Dropping one at its first miss loses the true policy to any outlier. */
const MARGIN = { strict: 6, tolerant: 20 };
const CANDIDATES_MAX = 4000;
/** An agent must follow a policy on this share of cases to be said to have it. */
const FOLLOWED_MIN = 0.4;

interface Candidate {
  policy: PartialPolicy;
  cost: number;
}

const costOf = (match: Match) => COSTS.credit[match.credit] + (match.credit === "miss" ? 0 : COSTS.rest[match.rest]);
const withUnusual = dimensionNames.filter((name) => "unusual" in dimensions[name]);
const unusualCount = (policy: PartialPolicy) => withUnusual.filter((name) => isUnusual(name, policy[name])).length;

/**
 * Narrows down the policies that one agent could be following. Each candidate is a family: a dimension that has made
 * no difference yet stays open. It starts strict, over the usual values, and starts over tolerantly at the first miss.
 */
export class Fitting {
  readonly samples: Sample[] = [];
  tolerant = false;
  private candidates: Candidate[] = [];

  constructor(
    private readonly known: PartialPolicy,
    samples: Sample[],
  ) {
    this.restart();
    for (const sample of samples) this.add(sample);
  }

  add(sample: Sample): void {
    this.samples.push(sample);
    if (this.weigh(sample) || this.tolerant) return;
    this.tolerant = true;
    this.restart();
    for (const [count, earlier] of this.samples.entries()) {
      this.weigh(earlier);
      // With nothing to tell the candidates apart, going on would only be slow.
      if (count === 31 && this.followed(this.samples.slice(0, count)) < FOLLOWED_MIN / 3) this.candidates = [];
    }
  }

  /** The best families, plainest first, with those within `slack` of them. */
  best(slack = 0): PartialPolicy[] {
    const limit = (this.candidates[0]?.cost ?? 0) + slack;
    return this.candidates.filter(({ cost }) => cost <= limit).map(({ policy }) => policy);
  }

  /** The share of samples whose credit the best policy gives. Zero is too easy to hit for those samples to vouch alone. */
  followed(samples: Sample[]): number {
    const [policy] = this.best();
    if (!policy) return 0;
    const share = (some: Sample[]) =>
      some.length === 0
        ? 1
        : some.filter((sample) => matchPolicy(policy, sample).credit !== "miss").length / some.length;
    return Math.min(share(samples), share(samples.filter((sample) => sample.observed.credit !== 0)));
  }

  fits(samples: Sample[]): boolean {
    return samples.length > 0 && this.followed(samples) >= FOLLOWED_MIN;
  }

  private restart(): void {
    this.candidates = [{ policy: { ...openPolicy, ...this.known }, cost: 0 }];
  }

  /** False if the sample is a miss for every candidate. */
  private weigh(sample: Sample): boolean {
    const evaluate = (policy: PartialPolicy) => {
      const match = matchPolicy(policy, sample);
      return { value: costOf(match), missing: match.missing };
    };
    const next: Candidate[] = [];
    let explained = false;
    const keep = (policy: PartialPolicy, cost: number, added: number) => {
      if (!this.tolerant && added >= COSTS.rest.miss) return;
      explained = true;
      next.push({ policy, cost: cost + added });
    };
    for (const { policy, cost } of this.candidates) {
      const result = expand(policy, evaluate, this.tolerant);
      if (typeof result === "number") {
        keep(policy, cost, result);
        continue;
      }
      const base = cost - (this.tolerant ? UNUSUAL_COST * unusualCount(policy) : 0);
      for (const branch of result) {
        keep(branch.policy, base + (this.tolerant ? UNUSUAL_COST * unusualCount(branch.policy) : 0), branch.value);
      }
    }
    next.sort((a, b) => a.cost - b.cost);
    const limit = (next[0]?.cost ?? 0) + (this.tolerant ? MARGIN.tolerant : MARGIN.strict);
    this.candidates = next.filter(({ cost }) => cost <= limit).slice(0, CANDIDATES_MAX);
    return explained;
  }
}
