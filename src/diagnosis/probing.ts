import { onceEach } from "../base/once-each.js";
import type { Case } from "../cases/case.js";
import { blankAnalysis, type Criteria } from "../checks/analysis.js";
import type { Answer } from "../checks/answer.js";
import { expectationsOf } from "../checks/expectations.js";
import { Judge } from "../checks/judge.js";
import type { Family } from "../policy/family.js";
import { completePolicy } from "../policy/fit.js";
import { Fitting } from "../policy/fitting.js";
import { usualLayout } from "../policy/layout.js";
import { isNet, type Sample, type Shows } from "../policy/match.js";
import { bestProbe, halfProbes, openingProbes, type Probe, probesFor } from "../policy/probes.js";
import { termsOver } from "../policy/terms.js";
import { waysBeaten } from "../policy/ties.js";
import type { AgentProfile } from "../world/agent.js";
import type { Recorded } from "../world/observation.js";
import { type Hypothesis, readingOf } from "./as-if/hypothesis.js";
import { spread } from "./as-if/spread.js";
import type { Diagnosis } from "./diagnosis.js";
import { waitsAtVendor } from "./findings/at-vendor.js";
import { climbFromPlainest, isFreeOf, plainSamples } from "./plain-samples.js";
import { doubtsRounding, type PolicySearch } from "./policy-search.js";

/** Exact halves, asked on top of the probes. A paid agent is asked only as many as its probes have left over. */
const HALVES_MAX = 16;
/** A probe that goes unanswered uses up several, so that an agent which is down is soon left alone. */
const UNANSWERED_COST = 7;
/** Fewer answers than this can be explained by almost anything. */
const SAMPLES_MIN = 12;
/**
 * Policies this close to the best are worth telling apart too. They differ from it by floating-point slips or, in an
 * agent with a bug, by a case or two on which the bug may have passed for another answer.
 */
const SLACK = { clean: 4, withMisses: 16 };

/** Where thousands are left, a probe that tells some of them apart is as good, and is found far sooner. */
const SURVIVORS_TRIED = 64;
/** Each is taken through every life of the pool. The others come forward as these are told apart. */
const SURVIVORS_IN_LIVES = 16;

const unfittedJudge = onceEach(
  (criteria: Criteria) => new Judge(expectationsOf(blankAnalysis(criteria.agents), criteria)),
);

/** The agent's first legible answer to each case, read with nothing assumed. */
function read({ state }: Diagnosis, place: number, cases: Recorded[]): Answer[] {
  return cases.flatMap(({ case: subject, observations }) => {
    const answered = observations[place]?.find(({ outcome }) => outcome === "answered");
    if (answered?.outcome !== "answered") return [];
    const alone = observations.map((_, at) => (at === place ? [{ ...answered, trace: undefined }] : []));
    return unfittedJudge(state.criteria).judge({ case: subject, observations: alone }).answers;
  });
}

/** Until an edit gives the other cases, they would only favour whichever policy hits one by luck. */
const isTelling = ({ leftOut = [], hypothesis }: PolicySearch, one: Pick<Sample, "terms">) =>
  !!hypothesis || isFreeOf(leftOut, one);

const idsOf = (probes: Probe[]) => probes.map((probe) => probe.case.id);

async function ask(diagnosis: Diagnosis, place: number, probes: Pick<Probe, "case">[]): Promise<Answer[]> {
  const scenarios = probes.map((probe) => ({ case: probe.case }));
  return read(diagnosis, place, await diagnosis.ask(scenarios, { purpose: "probes", places: [place] }));
}

function sampleOf(
  answer: Answer,
  { usual, hypothesis }: Pick<PolicySearch, "usual" | "hypothesis">,
  isPicked = false,
): Sample {
  const { terms, role, shows, billed: whole } = answer;
  const sample = { terms, role, shows, isPicked, observed: answer.amounts(usual.defers) };
  if (terms.inLife) return { ...sample, terms: termsOver(terms.inLife.timed), shows: usual.shows ?? shows, whole };
  return { ...sample, edits: hypothesis && readingOf(hypothesis, sample).edits };
}

export function samplesIn(diagnosis: Diagnosis, { place, usual }: PolicySearch, cases: Recorded[]): Sample[] {
  return read(diagnosis, place, cases).map((answer) => sampleOf(answer, { usual }));
}

/** Starts over, with the edits that the agent was found to make. `probes` are the answers that showed them. */
export function searchWithEdits(diagnosis: Diagnosis, from: PolicySearch, hypothesis: Hypothesis, probes: Sample[]) {
  const edited = (sample: Sample) => ({ ...sample, edits: readingOf(hypothesis, sample).edits });
  const isNew = ({ terms }: Sample) => from.fitting.samples.every((one) => one.terms.source.id !== terms.source.id);
  const picked = probes.filter(isNew).map((sample) => ({ ...sample, isPicked: true }));
  const fitting = firstFitting(from.usual, [...from.fitting.samples, ...picked].map(edited));
  return probe(diagnosis, { ...from, hypothesis, fitting, fair: from.fair.map(edited), halves: undefined }, true);
}

/** An agent that answers in several forms is held to the fullest. An answer of nothing may be in any. */
const FULLEST_FIRST: Shows[] = ["all", "net-and-tax", "lines", "net"];

function usualOf(answers: Answer[], extra: Answer[]): PolicySearch["usual"] {
  const ledgers = (some: Answer[]) => some.filter(({ stated }) => !stated);
  const fullest = (some: Answer[]) => FULLEST_FIRST.find((form) => some.some(({ shows }) => shows === form));
  const all = [...answers, ...extra];
  const shows =
    fullest(all.filter(({ ledger, billed }) => (billed?.invoices.length ?? ledger.lines) > 0)) ?? fullest(all);
  return { ...usualLayout(ledgers(answers), ledgers(extra)), ...(shows && shows !== "all" && { shows }) };
}

/** Where no account shows where a credit goes, one way of settling stands for all that give one. */
function firstFitting({ layout: { settlement }, shows }: PolicySearch["usual"], samples: Sample[]): Fitting {
  // Short lives leave fewer dimensions to try at once.
  const steps = ({ terms }: Sample) => terms.inLife?.timed.times.length ?? 0;
  if (samples[0]?.whole)
    return Fitting.of(
      {},
      samples.toSorted((a, b) => steps(a) - steps(b)),
    );
  const credits = samples.some(({ observed }) => observed.credit > 0);
  const mayHideCredits = isNet(shows) && samples.some(({ role }) => role === "proration");
  if (settlement || !shows || !(credits || mayHideCredits)) return Fitting.of({ settlement }, samples);
  const crediting = Fitting.of({ settlement: "balance" }, samples);
  if (credits || crediting.fits(samples)) return crediting;
  return Fitting.of({ settlement: "none" }, samples);
}

/** Fits policies to the evidence and, if `mayAsk`, asks the agent the cases that tell the survivors apart. */
export async function searchPolicy(diagnosis: Diagnosis, place: number, mayAsk: boolean): Promise<PolicySearch> {
  const { evidence, criteria } = diagnosis.state;
  const answers = read(diagnosis, place, evidence.cases);
  const wanted = diagnosis.isOfLives ? diagnosis.effort([place]).fittedLives : SAMPLES_MIN;
  const lacking = mayAsk && answers.length > 0 ? wanted - answers.length : 0;
  const opening = lacking > 0 ? openingProbes(criteria.settings, lacking) : [];
  const picked = read(diagnosis, place, evidence.replayed ?? []);
  const extra = [...picked, ...(await ask(diagnosis, place, opening))];
  const usual = usualOf(answers, extra);
  const fair = [...answers, ...extra].map((answer) => sampleOf(answer, { usual }, picked.includes(answer)));
  const fitting = firstFitting(usual, fair);
  const plain = fitting.fits(fair) ? undefined : plainSamples(fair, (some) => firstFitting(usual, some));
  const agent = criteria.agents[place] as AgentProfile;
  const seen = evidence.cases.flatMap(({ observations }) => waitsAtVendor(observations[place]?.[0]) ?? []);
  const waits = seen.length > 0 ? seen.includes(true) : undefined;
  const search = { place, agent, usual, waits, fitting, fair, ...plain, asked: idsOf(opening), unanswered: [] };
  return probe(diagnosis, search, mayAsk);
}

/** Where no policy fits, even with the edits that were found, starts again from cases that leave the least to go wrong. */
export async function searchFromPlainest(diagnosis: Diagnosis, from: PolicySearch): Promise<PolicySearch> {
  const { place, agent, usual } = from;
  const isErratic = diagnosis.expectations.agents[place]?.unstable;
  if (isErratic || diagnosis.isOfLives || from.fair.length === 0) return from;
  if (from.fitting.fits(from.fair)) return from;
  const askAll = async (cases: Case[]) =>
    (
      await ask(
        diagnosis,
        place,
        cases.map((one) => ({ case: one })),
      )
    ).map((answer) => sampleOf(answer, from));
  const fittingOf = (some: Sample[]) => firstFitting(usual, some);
  // Probes are picked where policies differ, which may be just where an unknown rule acts, and so can sink a fit.
  const atHand = from.asked.length > 0 ? plainSamples(from.fair, fittingOf) : undefined;
  const climbed =
    atHand || agent.paid ? undefined : await climbFromPlainest(diagnosis.state.criteria.settings, askAll, fittingOf);
  const plain = atHand ?? climbed;
  if (!plain) return from;
  return probe(diagnosis, { ...from, ...plain, halves: undefined, offAtSearch: undefined }, !agent.paid);
}

/** Cases that the fit didn't explain may only have been the first to tell two policies apart. */
export async function searchFurther(diagnosis: Diagnosis, search: PolicySearch, cases: Recorded[]) {
  if (!search.fitting.fits(search.fair)) return search;
  const answers = read(diagnosis, search.place, cases).filter((answer) => isTelling(search, answer));
  const samples = answers.map((answer) => sampleOf(answer, search, true));
  return probe(diagnosis, { ...search, fitting: samples.reduce((one, next) => one.with(next), search.fitting) }, true);
}

async function probe(diagnosis: Diagnosis, from: PolicySearch, mayAsk: boolean): Promise<PolicySearch> {
  const { policyProbes, isPaid } = diagnosis.effort([from.place]);
  const [search, left] = await tellApart(diagnosis, from, mayAsk ? policyProbes : 0);
  const { criteria } = diagnosis.state;
  const { fitting, place, agent } = search;
  const [best] = fitting.best();
  const count = isPaid ? left : HALVES_MAX;
  if (!mayAsk || !best || count <= 0 || diagnosis.isOfLives || search.unanswered.length > 0) return search;
  if (!fitting.fits(search.fair) || !doubtsRounding(search, best, criteria)) return search;

  const policy = completePolicy(best);
  const wanted = halfProbes(policy, criteria.settings, agent.role, search.usual.shows ?? "all").slice(0, HALVES_MAX);
  const probes = wanted.slice(0, count);
  const samples = (await ask(diagnosis, place, probes)).map((answer) => sampleOf(answer, search));
  const ruledOut = [...waysBeaten(policy, samples).values()].flat();
  const halves = { samples, ruledOut, isComplete: samples.length === wanted.length };
  const next = { ...search, halves, asked: [...search.asked, ...idsOf(probes)], fitting: fitting.without(ruledOut) };
  if (!ruledOut.includes(policy.rounding)) return next;
  return (await tellApart(diagnosis, next, isPaid ? left - probes.length : policyProbes))[0];
}

/** Asks, one at a time, the probe that best tells the surviving policies apart. Also returns what is left of the budget. */
async function tellApart(diagnosis: Diagnosis, from: PolicySearch, budget: number): Promise<[PolicySearch, number]> {
  const { place, usual, agent } = from;
  const { shows = "all" } = usual;
  let { fitting, fair, asked, unanswered } = from;
  let isSettled = false;
  let left = budget;
  for (; fitting.fits(fair); left--) {
    const slack =
      agent.paid || left <= 0 || diagnosis.isOfLives ? 0 : SLACK[fitting.hasMisses ? "withMisses" : "clean"];
    const survivors = fitting.best(slack).slice(0, diagnosis.isOfLives ? SURVIVORS_IN_LIVES : undefined);
    const probes = probesFor(survivors[0] as Family, diagnosis.state.criteria.settings);
    const unasked = probes.filter((one) => !asked.includes(one.case.id) && isTelling(from, one));
    const sampled = !agent.paid && survivors.length > 4 * SURVIVORS_TRIED && spread(survivors, SURVIVORS_TRIED);
    const probe =
      (sampled && bestProbe(sampled, unasked, agent.role, shows)) || bestProbe(survivors, unasked, agent.role, shows);
    // A probe that went unanswered still leaves its question open.
    isSettled = !probe && !bestProbe(fitting.best(), unanswered, agent.role, shows);
    if (!probe || left <= 0 || !diagnosis.state.asker) break;
    asked = [...asked, probe.case.id];
    const [answer] = await ask(diagnosis, place, [probe]);
    const sample = answer && sampleOf(answer, from);
    if (sample && isFreeOf(from.leftOut ?? [], sample)) fair = [...fair, sample];
    if (sample) fitting = fitting.with(sample);
    else [unanswered, left] = [[...unanswered, probe], left - UNANSWERED_COST];
  }
  return [{ ...from, fitting, fair, asked, unanswered, isSettled }, left];
}
