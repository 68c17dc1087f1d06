import type { Case } from "../cases/case.js";
import { OPENING_CASES } from "../cases/generate.js";
import { hasCharge } from "../policy/layout.js";
import type { Recorded } from "../world/observation.js";
import { type Cause, causeKey, type Hit } from "./cause.js";
import { addToExtent, type Extent, emptyExtent, mergeExtent } from "./extent.js";
import type { Mismatch, Stake } from "./finding.js";
import { Judge } from "./judge.js";
import type { Lens } from "./lens.js";
import type { Property } from "./property.js";
import type { AgentReport, Totals } from "./report.js";
import type { CaseScore } from "./scores.js";

const WIDTHS = ["amount", "share"] as const;
type Width = (typeof WIDTHS)[number];

/** What one cause comes to over some cases. */
export interface Bucket {
  cause: Cause;
  cases: number;
  /** How many of those are among the edges that open a run. */
  inOpening: number;
  stakes: Map<string, Stake>;
  extent: Extent;
  /** The number of the first case with the extent's widest gap of each kind, or 0. */
  widest: Record<Width, number>;
  /** By key, the causes that it followed from. Undefined once it has shown by itself. */
  symptomOf: Map<string, Cause> | undefined;
  /** The first of its cases, in order. */
  mismatches: Mismatch[];
}

/** The judgements of some cases, added up. Tallies merge to the same result in any order. */
export interface Tally {
  totals: Totals;
  buckets: Map<string, Bucket>;
  /** As `Judge.counts`. */
  counts: number[][];
  problems: Map<string, AgentReport["problems"][number] & { agent: number }>;
  /** How many answers issued a credit. */
  credits: number;
  /** How many cases change to a paid plan, and by agent, how many of those it skipped. */
  paidChanges: number;
  paidSkipped: number[];
  /** By agent, the cases on which it gave no legible answer, and those on which it departed. Either hides other causes. */
  unread: number[];
  departed: number[];
  scores: CaseScore[];
}

export interface TallyOptions {
  own: Property[];
  mismatchesMax: number;
  /** The keys of the causes that have all the mismatches they need from earlier cases. */
  full: string[];
}

const PROBLEMS_MAX = 200;

export function emptyTally(): Tally {
  const totals = { cases: 0, matched: 0, mismatched: 0, errored: 0, skipped: 0 };
  return {
    totals,
    buckets: new Map(),
    counts: [],
    problems: new Map(),
    credits: 0,
    paidChanges: 0,
    paidSkipped: [],
    unread: [],
    departed: [],
    scores: [],
  };
}

function count(byAgent: number[], agent: number, added = 1): void {
  byAgent[agent] = (byAgent[agent] ?? 0) + added;
}

export function emptyBucket(cause: Cause): Bucket {
  return {
    cause,
    cases: 0,
    inOpening: 0,
    stakes: new Map(),
    extent: emptyExtent(),
    widest: { amount: 0, share: 0 },
    symptomOf: new Map(),
    mismatches: [],
  };
}

/** Judges cases and adds them up, in the order of their indexes. */
export class Tallier {
  readonly tally = emptyTally();
  private readonly judge: Judge;
  /** Scoring checks each trial again, which must not be counted twice. */
  private readonly scorer: Judge | undefined;
  private readonly buckets = new Map<Cause, { bucket: Bucket; room: number }>();

  constructor(
    lens: Lens,
    private readonly options: TallyOptions,
  ) {
    this.judge = new Judge(lens, options.own);
    this.scorer = lens.agents.some(({ profile }) => profile.provider) ? new Judge(lens, options.own) : undefined;
    this.tally.counts = this.judge.counts;
  }

  /** `first` is the index of the first of them. */
  add(first: number, cases: Recorded[]): this {
    for (let offset = 0; offset < cases.length; offset++) this.addOne(first + offset, cases[offset] as Recorded);
    return this;
  }

  private addOne(index: number, recorded: Recorded): void {
    const { tally, judge, scorer } = this;
    const judgement = judge.judge(recorded);
    tally.totals.cases++;
    tally.totals[judgement.outcome]++;
    if (hasCharge("proration", recorded.case)) tally.paidChanges++;
    let allRead = true;
    for (const reading of judgement.readings) {
      if (!reading) allRead = false;
      else if (reading.ledger.credit > 0) tally.credits++;
    }
    for (let place = 0; place < judgement.readings.length && (!allRead || judgement.departures.length > 0); place++) {
      if (!judgement.readings[place]) count(tally.unread, place);
      else if (judgement.departures[place]) count(tally.departed, place);
    }
    if (!allRead || judgement.outcome === "errored") noteProblems(tally, judge, recorded);
    if (scorer) tally.scores.push(...scoresOf(scorer, recorded, index + 1));
    for (const hit of judgement.hits) {
      const { bucket, room } = this.buckets.get(hit.cause) ?? this.open(hit.cause);
      addHit(bucket, hit, recorded, index, room);
    }
  }

  private open(cause: Cause) {
    const key = causeKey(cause);
    const opened = {
      bucket: emptyBucket(cause),
      room: this.options.full.includes(key) ? 0 : this.options.mismatchesMax,
    };
    this.buckets.set(cause, opened);
    this.tally.buckets.set(key, opened.bucket);
    return opened;
  }
}

/** Notes what a hit shows of its cause, without counting it as one of the run's cases. */
export function noteHit(bucket: Bucket, hit: Hit, subject: Case): void {
  addToExtent(bucket.extent, hit, subject);
  if (hit.symptomOf) bucket.symptomOf?.set(causeKey(hit.symptomOf), hit.symptomOf);
  else bucket.symptomOf = undefined;
}

function addHit(bucket: Bucket, hit: Hit, { case: subject }: Recorded, index: number, room: number): void {
  const { gap } = hit;
  const { amount, share } = bucket.extent;
  noteHit(bucket, hit, subject);
  if (bucket.extent.amount > amount) bucket.widest.amount = index + 1;
  if (bucket.extent.share > share) bucket.widest.share = index + 1;
  const { currency } = subject.customer;
  bucket.cases++;
  if (index < OPENING_CASES) bucket.inOpening++;
  if (bucket.mismatches.length < room) {
    const { id: caseId, cycleDays, day } = subject;
    bucket.mismatches.push({ caseNumber: index + 1, caseId, currency, cycleDays, day, gap });
  }
  if (gap === 0) return;
  const stake = stakeIn(bucket, currency, subject.currencyDecimals);
  if (gap > 0) stake.businessLoses += gap;
  else stake.customerLoses -= gap;
}

function stakeIn({ stakes }: Bucket, currency: string, decimals: number): Stake {
  let stake = stakes.get(currency);
  if (!stake) {
    stake = { currency, decimals, customerLoses: 0, businessLoses: 0 };
    stakes.set(currency, stake);
  }
  return stake;
}

function addProblem({ problems }: Tally, problem: Tally["problems"] extends Map<string, infer P> ? P : never): void {
  const keyOf = (message: string) => `${problem.agent} ${problem.outcome} ${message}`;
  // Messages that name each case would otherwise grow without bound.
  const message =
    problems.has(keyOf(problem.message)) || problems.size < PROBLEMS_MAX ? problem.message : "Other reasons.";
  problems.set(keyOf(message), {
    ...problem,
    message,
    count: problem.count + (problems.get(keyOf(message))?.count ?? 0),
  });
}

function noteProblems(tally: Tally, judge: Judge, { case: subject, observations }: Recorded): void {
  for (const [agent, trials] of observations.entries()) {
    if (hasCharge("proration", subject) && trials.every(({ outcome }) => outcome === "unsupported"))
      count(tally.paidSkipped, agent);
    for (const trial of trials) {
      if (trial.outcome === "answered" || (trial.outcome === "fault" && !judge.isOutage(agent, trial))) continue;
      const outcome = trial.outcome === "unsupported" ? "skipped" : "errored";
      addProblem(tally, { agent, outcome, message: trial.message, count: 1 });
    }
  }
}

function scoresOf(scorer: Judge, recorded: Recorded, caseNumber: number): CaseScore[] {
  return scorer.lens.agents.flatMap(({ profile }, place) => {
    if (!profile.provider) return [];
    const trials = (recorded.observations[place] ?? []).map((trial) => ({
      held: scorer.holds(recorded, place, trial),
      usage: trial.usage,
      latencyMs: trial.latencyMs,
    }));
    return { agent: profile.name, caseNumber, trials };
  });
}

export function mergeTally(into: Tally, from: Tally, mismatchesMax: number): void {
  for (const name of Object.keys(from.totals) as (keyof Totals)[]) into.totals[name] += from.totals[name];
  into.counts = from.counts.map((counts, agent) => counts.map((count, at) => count + (into.counts[agent]?.[at] ?? 0)));
  into.credits += from.credits;
  into.paidChanges += from.paidChanges;
  for (const name of ["paidSkipped", "unread", "departed"] as const) {
    for (const [agent, added] of from[name].entries()) count(into[name], agent, added ?? 0);
  }
  for (const score of from.scores) into.scores.push(score);
  for (const problem of from.problems.values()) addProblem(into, problem);
  for (const [key, added] of from.buckets) {
    const bucket = into.buckets.get(key) ?? emptyBucket(added.cause);
    into.buckets.set(key, bucket);
    bucket.cases += added.cases;
    bucket.inOpening += added.inOpening;
    for (const width of WIDTHS) {
      const lead = added.extent[width] - bucket.extent[width] || bucket.widest[width] - added.widest[width];
      if (lead > 0) bucket.widest[width] = added.widest[width];
    }
    mergeExtent(bucket.extent, added.extent);
    bucket.symptomOf &&= added.symptomOf && new Map([...bucket.symptomOf, ...added.symptomOf]);
    for (const { currency, decimals, customerLoses, businessLoses } of added.stakes.values()) {
      const stake = stakeIn(bucket, currency, decimals);
      stake.customerLoses += customerLoses;
      stake.businessLoses += businessLoses;
    }
    const firstAdded = added.mismatches[0]?.caseNumber ?? 0;
    const place = bucket.mismatches.findLastIndex(({ caseNumber }) => caseNumber < firstAdded) + 1;
    if (firstAdded > 0) bucket.mismatches.splice(place, 0, ...added.mismatches);
    bucket.mismatches.length = Math.min(bucket.mismatches.length, mismatchesMax);
  }
}
