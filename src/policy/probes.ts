import { DAY_SECONDS } from "../cases/calendar.js";
import type { Case } from "../cases/case.js";
import { TOTAL_MAX } from "../cases/draw-price.js";
import { wholeStep } from "../cases/draw-tie.js";
import { type CaseSettings, defaultIntervals, featureDefinitions } from "../cases/features.js";
import { caseAt } from "../cases/generate.js";
import type { Role } from "../cases/request.js";
import { onceEach } from "../ledger/once-each.js";
import { expand } from "./expand.js";
import { type Family, readerOf } from "./family.js";
import { prorate } from "./model.js";
import { type Span, type Terms, termsOf } from "./terms.js";
import { type Step, Working } from "./working.js";

export interface Probe {
  case: Case;
  terms: Terms;
}

/** Fixed, so that an agent's answers to the probes don't depend on the run's seed, and recorded ones can be replayed. */
export const PROBE_SEED = 0x70726f62;

const ANSWERS_ENOUGH = 6;
const PROBES_COMPARED = 8;
const PLAIN_PROBES = 12;

const probeOf = (subject: Case): Probe => ({ case: subject, terms: termsOf(subject) });

const drawProbes = (settings: CaseSettings, length: number) =>
  Array.from({ length }, (_, index) => probeOf(caseAt(settings, PROBE_SEED, index)));

/** The cases from which probes are chosen. Policies that agree on all of them count as equivalent. */
export const probePool = onceEach((settings: CaseSettings) => {
  const extras = settings.features.filter((feature) => !featureDefinitions[feature].onByDefault).length;
  return drawProbes(settings, 400 + 100 * extras);
});

/** How a discount is rounded hides behind the rounding of a daily rate on all but a few cases in a thousand. */
const percentProbes = onceEach((settings: CaseSettings) => {
  const short = probePool(settings).filter((probe) => !probe.case.discount && probe.case.cycleDays <= 31);
  return Array.from({ length: 24 }, (_, step) => 3 + 4 * step).flatMap((percent) =>
    short.map((probe) => probeOf({ ...probe.case, id: `${probe.case.id}_${percent}`, discount: { percent } })),
  );
});

const plainProbes = onceEach((settings: CaseSettings) =>
  probePool(settings)
    .filter(({ case: c }) => !c.discount && c.plan.seats === 1 && c.newPlan.id === "free")
    .slice(0, PLAIN_PROBES),
);

/**
 * Periods that a clock change makes a day longer or shorter in UTC. Over a year of 365 days and a week of seven, these
 * are the only ones that leave a half to round.
 */
const unevenProbes = onceEach((settings: CaseSettings) => {
  const { features, intervals = defaultIntervals } = settings;
  if (!features.includes("timeZones") || !intervals.includes("week")) return [];
  const weeks = { ...settings, features: features.filter((one) => one === "timeZones" || one === "anchorTimes") };
  const utcDays = ({ start, end }: Span) => Math.floor(end / DAY_SECONDS) - Math.floor(start / DAY_SECONDS);
  return drawProbes({ ...weeks, intervals: ["week"] }, 2000)
    .filter(({ terms }) => utcDays(terms.span) !== 7)
    .map((probe) => probeOf({ ...probe.case, id: `${probe.case.id}_week` }));
});

/** The pool, and the cases that only this policy needs to be told from those nearest to it. */
export function probesFor(policy: Family, settings: CaseSettings): Probe[] {
  const hidesDiscounts = policy.roundAt === "daily-rate" && settings.features.includes("discounts");
  return [...probePool(settings), ...tieProbes(policy, settings), ...(hidesDiscounts ? percentProbes(settings) : [])];
}

/** The smallest price of which this policy credits a whole amount on a case. An even one has a half that ends in a half. */
function stepOf(policy: Family, { terms }: Probe): number {
  const steps: Step[] = [];
  prorate(new Working(readerOf(policy), undefined, steps), terms, "cancellation");
  const rounded = steps.find((step) => step.kind === "round" && step.what !== "Share");
  return rounded?.kind === "round" ? wholeStep(rounded.left, rounded.of) : Number.POSITIVE_INFINITY;
}

/** Cases on which this policy's credit ends in exactly a half. Sampling can't be relied on to find one for every policy. */
function tieProbes(policy: Family, settings: CaseSettings): Probe[] {
  if (settings.prices) return [];
  const withSteps = (probes: Probe[]) =>
    probes.map((probe) => ({ ...probe, step: stepOf(policy, probe) })).filter(({ step }) => step * 3 <= TOTAL_MAX);
  const hasHalf = ({ step }: { step: number }) => step % 2 === 0;
  const usual = withSteps(plainProbes(settings));
  const rare = usual.some(hasHalf) ? [] : withSteps(unevenProbes(settings)).filter(hasHalf);
  return [...usual, ...rare.slice(0, PLAIN_PROBES)].flatMap(({ case: subject, step }) => {
    // An odd denominator leaves no half until the price itself is halved.
    const halved = step % 2 === 1;
    if (halved && !settings.features.includes("discounts")) return [];
    return [1, 3].map((odd) => {
      const plan = { ...subject.plan, unitAmount: (halved ? step : step / 2) * odd };
      return probeOf({ ...subject, id: `${subject.id}_${odd}`, plan, ...(halved && { discount: { percent: 50 } }) });
    });
  });
}

/** How many different answers these families of policies give to a case. */
function answersTo(policies: Family[], terms: Terms, role: Role): number {
  const evaluate = (policy: Family) => {
    const reader = readerOf(policy);
    const { credit, charge, tax, carried } = prorate(new Working(reader), terms, role);
    return { value: credit + charge * Math.SQRT2 + tax * Math.PI + carried * Math.E, missing: reader.missing };
  };
  const answers = new Set<number>();
  for (const policy of policies) {
    const result = expand(policy, evaluate, false);
    if (typeof result === "number") answers.add(result);
    else for (const branch of result) answers.add(branch.value);
    if (answers.size >= ANSWERS_ENOUGH) break;
  }
  return answers.size;
}

/** Of the first few probes that tell the policies apart, the one that tells them apart best. */
export function bestProbe(policies: Family[], probes: Iterable<Probe>, role: Role): Probe | undefined {
  let best: Probe | undefined;
  let mostAnswers = 1;
  let tried = 0;
  for (const probe of probes) {
    const answers = answersTo(policies, probe.terms, role);
    if (answers > mostAnswers) [best, mostAnswers] = [probe, answers];
    if (mostAnswers >= ANSWERS_ENOUGH || (best && ++tried === PROBES_COMPARED)) break;
  }
  return best;
}
