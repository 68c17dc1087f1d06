import type { Case } from "../../cases/case.js";
import { featuresIn } from "../../cases/features/index.js";
import { atOtherTimes, simpleVariants } from "../../cases/simplify.js";
import type { Diagnosis } from "../diagnosis.js";
import { shrink } from "./shrink.js";
import type { Simulation } from "./simulate.js";

/** Months of 30, 31 and 28 days. */
const PERIODS_MAX = 3;
/** Beyond this a price is hard to work with by hand, and a simple case with its share set apart is the better example. */
const PRICE_MAX = 100_000;
/** Below this the other causes are only lost in rounding, and so is much of this one. */
const PRICE_MIN = 999;

/** A case about as simple as `small` on which no other cause moves the amounts, if the model knows one. It costs no call. */
export async function isolated(small: Case, { state }: Diagnosis, simulation: Simulation): Promise<Case | undefined> {
  const { settings } = state.criteria;
  const isAlone = (subject: Case) => simulation(subject)?.isAlone() === true;
  if (isAlone(small)) return small;
  for (const variant of simpleVariants(small, settings, PERIODS_MAX)) if (isAlone(variant)) return variant;
  for (const timed of atOtherTimes(small))
    for (const variant of simpleVariants(timed, settings, 1)) if (isAlone(variant)) return variant;

  const seen = state.evidence.cases.find((one) => isAlone(one.case));
  if (!seen) return undefined;
  const shrunk = await shrink({ case: seen.case }, { settings, shows: () => true, mayShow: isAlone, variantsMax: 1 });
  const needed = featuresIn(small);
  const isSimple =
    shrunk.case.plan.unitAmount >= Math.min(PRICE_MIN, small.plan.unitAmount) &&
    shrunk.case.plan.unitAmount <= Math.max(PRICE_MAX, small.plan.unitAmount) &&
    featuresIn(shrunk.case).every((feature) => needed.includes(feature));
  return isSimple ? shrunk.case : undefined;
}
