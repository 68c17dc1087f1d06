import type { Case } from "../cases/case.js";
import { type Feature, featuresIn } from "../cases/features/index.js";
import type { Fitting } from "../policy/fitting.js";
import { followedShare } from "../policy/followed.js";
import { leadOf, type Sample } from "../policy/match.js";

/** Of the cases that are kept, this many must move money, and a policy must give this share. */
const KEPT_MIN = { count: 16, share: 0.9 };
/** These only vary what every case has, and few cases would be left without them. */
const ALWAYS_KEPT: Feature[] = ["seats", "currencies", "timeZones", "anchorTimes"];

export const isPlain = ({ terms }: Pick<Sample, "terms">) =>
  featuresIn(terms.source as Case).every((one) => ALWAYS_KEPT.includes(one));

/**
 * An unknown rule for discounts or earlier changes can strike most of the cases, and must not hide the policy that an
 * agent keeps to on the rest. Returns the samples with no such feature, if a policy gives nearly all of them.
 */
export function plainSamples(samples: Sample[], fittingOf: (some: Sample[]) => Fitting) {
  const fair = samples.filter(isPlain);
  const moving = fair.filter(({ observed, shows }) => leadOf(observed, shows) !== 0);
  if (fair.length === samples.length || moving.length < KEPT_MIN.count) return undefined;
  const fitting = fittingOf(fair);
  return followedShare(fitting.best()[0], fair) >= KEPT_MIN.share ? { fair, fitting, isOfPlainCases: true } : undefined;
}
