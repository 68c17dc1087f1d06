import { caseAt } from "../cases/generate.js";
import { causeKey, isShared, type Unexplained } from "../checks/cause.js";
import { ruledFor } from "../policy/dimensions.js";
import { searchForEdits, testDisagreements } from "./as-if/fit-edits.js";
import type { Diagnosis } from "./diagnosis.js";
import { review } from "./explainers/index.js";
import { mirroredCharge } from "./explainers/mirrored-charge.js";
import { writtenParts } from "./explainers/written-parts.js";
import { testOnLives } from "./life-tests.js";
import { fitOf, type PolicySearch } from "./policy-search.js";
import { searchFromPlainest, searchFurther, searchPolicy } from "./probing.js";
import { FITTED_CASES, type RunCases, SAMPLES_MAX, samplesOf } from "./sources.js";

const REFIT_CASES = 12;

/** A diagnosis, with what it takes to go on fitting. */
export interface Fitted {
  diagnosis: Diagnosis;
  searches: PolicySearch[];
  /** The ids of the unexplained cases that the searches have been given. */
  weighed: string[];
}

function unreviewed(diagnosis: Diagnosis, searches: PolicySearch[]): Diagnosis {
  const { analysis, criteria } = diagnosis.state;
  const agents = searches.map((search) => ({ ...analysis.agents[search.place], fit: fitOf(search, criteria) }));
  return diagnosis.learn({ agents, blank: false });
}

const adopt = (diagnosis: Diagnosis, searches: PolicySearch[]) => review(unreviewed(diagnosis, searches));

async function fitOnce(start: Diagnosis): Promise<Fitted> {
  const diagnosis = writtenParts.review(start);
  const { criteria, evidence } = diagnosis.state;
  const differ = evidence.cases.some((recorded) => diagnosis.judgementOf(recorded).outcome === "mismatched");
  const searches = await Promise.all(
    criteria.agents.map(({ paid, role }, place) => {
      const isWorthPaying = criteria.wantsPolicies || differ || Object.keys(ruledFor(criteria.ruled, role)).length > 0;
      return searchPolicy(diagnosis, place, !paid || isWorthPaying);
    }),
  );
  return { diagnosis: adopt(diagnosis, searches), searches, weighed: [] };
}

/** Agents with a charge come first, since an edit of both lines is then tried first on the others. */
export async function fitEdits(fitted: Fitted): Promise<Fitted> {
  let { diagnosis, searches } = fitted;
  for (const { place } of searches.toSorted((a, b) => b.agent.role.localeCompare(a.agent.role))) {
    const before = searches[place] as PolicySearch;
    searches = searches.with(place, await searchForEdits(diagnosis, before));
    const { hypothesis, contested = [] } = searches[place] as PolicySearch;
    if (hypothesis !== before.hypothesis) await testDisagreements(unreviewed(diagnosis, searches), place);
    if (hypothesis !== before.hypothesis || contested.join() !== (before.contested ?? []).join())
      diagnosis = adopt(diagnosis, searches);
    if (hypothesis !== before.hypothesis) diagnosis = withoutEditTriggers(diagnosis, place);
  }
  return { ...fitted, diagnosis, searches };
}

/** An edit may only have seemed to be left out where another, which is now known, takes its place. */
function withoutEditTriggers(diagnosis: Diagnosis, place: number): Diagnosis {
  const { analysis, criteria } = diagnosis.state;
  const known = new Set(criteria.knownTriggers?.map(causeKey));
  const triggers = analysis.triggers.filter((one) => !one.edit || one.agent !== place || known.has(causeKey(one)));
  return diagnosis.learn({ triggers });
}

function needsMoreCases(diagnosis: Diagnosis, { plan }: RunCases): boolean {
  const { evidence, criteria } = diagnosis.state;
  const isShort = plan.cases < FITTED_CASES && evidence.cases.length === plan.cases;
  if (!isShort || plan.casesFile !== undefined || diagnosis.effort().isPaid) return false;
  const isInDoubt =
    criteria.knownTriggers?.length ||
    diagnosis.expectations.agents.some(({ policy, houseRule }) => !policy || houseRule);
  const answers = [...evidence.cases, ...(evidence.replayed ?? [])].flatMap((one) => diagnosis.answersTo(one));
  return !!isInDoubt && answers.some(({ departure }) => departure);
}

/**
 * Fits a policy to each agent. Who departs, and from what, can't be told from a few cases, and a small run must name
 * the same causes as a large one. So free agents that leave their policies are asked those that would come next.
 */
export async function fitAgents(start: Diagnosis): Promise<Fitted> {
  const fitted = await fitPolicies(start);
  if (start.isOfLives) return { ...fitted, diagnosis: review(await testOnLives(fitted.diagnosis)) };
  await testDisagreements(fitted.diagnosis);
  return fitPlainest(await fitEdits(fitted));
}

async function fitPlainest(fitted: Fitted): Promise<Fitted> {
  const searches: PolicySearch[] = [];
  for (const search of fitted.searches) searches.push(await searchFromPlainest(fitted.diagnosis, search));
  if (searches.every(({ fitting }, place) => fitting === fitted.searches[place]?.fitting)) return fitted;
  return fitEdits({ ...fitted, searches, diagnosis: adopt(fitted.diagnosis, searches) });
}

async function fitPolicies(start: Diagnosis): Promise<Fitted> {
  const first = await fitOnce(start);
  const { evidence } = start.state;
  if (!evidence.run || !needsMoreCases(first.diagnosis, evidence.run)) return first;
  const { settings, seed, cases: run } = evidence.run.plan;
  const next = Array.from({ length: FITTED_CASES - run }, (_, at) => ({ case: caseAt(settings, seed, run + at) }));
  const cases = [...evidence.cases, ...(await start.ask(next))];
  let { diagnosis, ...second } = await fitOnce(first.diagnosis.with({ evidence: { ...evidence, cases } }));
  for (const { place } of second.searches) {
    const cause: Unexplained = { kind: "unexplained", agent: place, subject: "amounts", conditions: [] };
    const own = cases.filter((recorded) => diagnosis.mismatchOf(cause, recorded)).slice(0, SAMPLES_MAX);
    ({ diagnosis } = await mirroredCharge.explain(diagnosis, { cause, cases: own }));
  }
  return { ...second, diagnosis };
}

/** Fits again, to the run's unexplained amounts as well. */
export async function refit(fitted: Fitted, run: RunCases): Promise<Fitted> {
  const { diagnosis } = fitted;
  const { evidence, samples, tally } = diagnosis.state;
  const weighed = [...fitted.weighed];
  const fresh = [...tally.causes]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, counted]) => {
      const { cause } = counted;
      if (cause.kind !== "unexplained" || cause.edit || (cause.subject !== "amounts" && !isShared(cause))) return [];
      const cases = samplesOf(run, counted, REFIT_CASES).filter((one) => !weighed.includes(one.case.id));
      weighed.push(...cases.map((one) => one.case.id));
      const later = cases.filter((one) => evidence.cases.every((first) => first.case.id !== one.case.id));
      // A paid agent is probed only once it has given cause, even if that was on one of the first cases.
      return cases.length > 0 ? { agent: cause.agent, later } : [];
    });
  if (fresh.length === 0) return fitted;
  const searches: PolicySearch[] = [];
  for (const search of fitted.searches) {
    const own = fresh.filter(({ agent }) => (agent ?? search.place) === search.place);
    searches.push(
      own.length > 0
        ? await searchFurther(
            diagnosis,
            search,
            own.flatMap(({ later }) => later),
          )
        : search,
    );
  }
  const sampled = diagnosis.with({ samples: [...samples, ...fresh.flatMap(({ later }) => later)] });
  return { diagnosis: adopt(sampled, searches), searches, weighed };
}
