import { unquoted } from "../cases/anonymous.js";
import { type AnyCase, isLife } from "../cases/life/life.js";
import { hasCharge } from "../policy/layout.js";
import { isNet } from "../policy/match.js";
import type { KeptPart } from "../world/holdings.js";
import type { Recorded } from "../world/observation.js";
import { type Cause, causeKey } from "./cause.js";
import { type CauseTally, countMismatch, emptyCauseTally, mergeCauseTally } from "./cause-tally.js";
import { countedChecks } from "./counted-checks.js";
import type { Expectations } from "./expectations.js";
import { answerAt, Judge } from "./judge.js";
import type { Property } from "./property.js";
import type { AgentReport, Totals } from "./report.js";
import { scoresOf } from "./score-case.js";
import type { CaseScore } from "./scores.js";

type Problem = AgentReport["problems"][number];

/** The steps that lives have whatever the features. */
export const USUAL_STEPS = ["change", "cancel", "reactivate"] as const;
/** Counts of the changes to a paid plan, and of the lives that have each usual step. None may go untested. */
type Kinds = Record<"paidChange" | (typeof USUAL_STEPS)[number], number>;
const noKinds = (): Kinds => ({ paidChange: 0, change: 0, cancel: 0, reactivate: 0 });

export interface AgentTally {
  /** How often each of `countedChecks` was made, and how often it failed. */
  checked: number[];
  failed: number[];
  /** The cases on which it gave no legible answer, and those on which it departed. Either hides other causes. */
  unread: number;
  departed: number;
  /** How many cases of each kind it skipped. */
  skipped: Kinds;
  writes: Set<KeptPart>;
  problems: Map<string, Problem>;
}

/** The judgements of some cases, added up. Tallies merge to the same result in any order. */
export interface Tally {
  totals: Totals;
  /** By `causeKey`. */
  causes: Map<string, CauseTally>;
  agents: AgentTally[];
  /** How many answers issued a credit or a net. */
  credits: number;
  kinds: Kinds;
  scores: CaseScore[];
}

export interface TallyOptions {
  own: Property[];
  rowsMax: number;
  /** The keys of the causes that have all the rows they need from earlier cases. */
  full: string[];
}

const PROBLEMS_MAX = 200;

function countKinds(into: Kinds, subject: AnyCase): void {
  if (!isLife(subject)) {
    if (hasCharge("proration", subject)) into.paidChange++;
    return;
  }
  const has = { change: false, cancel: false, reactivate: false };
  let isCancelling = false;
  for (const step of subject.steps) {
    // A reactivation with nothing to withdraw doesn't test it.
    if (step.operation === "change" || step.operation === "cancel" || (step.operation === "reactivate" && isCancelling))
      has[step.operation] = true;
    if (step.operation === "cancel") isCancelling = step.when === "period-end";
  }
  for (const operation of USUAL_STEPS) into[operation] += Number(has[operation]);
}

function addKinds(into: Kinds, from: Kinds): void {
  for (const kind of Object.keys(from) as (keyof Kinds)[]) into[kind] += from[kind];
}

export function emptyTally({ agents }: Expectations, own: Property[]): Tally {
  const zeros = () => countedChecks(own).map(() => 0);
  const counts = { unread: 0, departed: 0 };
  return {
    totals: { cases: 0, matched: 0, mismatched: 0, errored: 0, skipped: 0 },
    causes: new Map(),
    agents: agents.map(() => ({
      checked: zeros(),
      failed: zeros(),
      ...counts,
      skipped: noKinds(),
      writes: new Set(),
      problems: new Map(),
    })),
    credits: 0,
    kinds: noKinds(),
    scores: [],
  };
}

/** Judges cases and adds them up, in the order of their indexes. */
export class Tallier {
  readonly tally: Tally;
  private readonly judge: Judge;
  private readonly isScored: boolean;
  private readonly open = new Map<Cause, { tally: CauseTally; rowsMax: number }>();

  constructor(
    expectations: Expectations,
    private readonly options: TallyOptions,
  ) {
    this.tally = emptyTally(expectations, options.own);
    this.judge = new Judge(expectations, options.own);
    this.isScored = expectations.agents.some(({ profile }) => profile.provider);
  }

  /** `first` is the index of the first of them. */
  add(first: number, cases: Recorded[]): this {
    for (let offset = 0; offset < cases.length; offset++) this.addOne(first + offset, cases[offset] as Recorded);
    return this;
  }

  private addOne(index: number, recorded: Recorded): void {
    const { tally, judge } = this;
    const { outcome, answers, checks, mismatches } = judge.judge(recorded);
    tally.totals.cases++;
    tally.totals[outcome]++;
    countKinds(tally.kinds, recorded.case);
    for (const { agent, check, held } of checks) {
      const { checked, failed } = tally.agents[agent] as AgentTally;
      (checked[check] as number)++;
      if (!held) (failed[check] as number)++;
    }
    for (let place = 0; place < tally.agents.length; place++) {
      const agent = tally.agents[place] as AgentTally;
      const answer = answerAt(answers, place);
      if (!answer) agent.unread++;
      else if (answer.departure || answer.made) agent.departed++;
      if (answer?.billed?.invoices.length) tally.credits++;
      if (answer && (answer.ledger.credit > 0 || (isNet(answer.shows) && answer.observed.charge > 0))) tally.credits++;
      for (const { trace } of recorded.observations[place] ?? []) {
        if (trace?.kept) for (const part of trace.kept.writes) agent.writes.add(part);
      }
      if (answers.length < tally.agents.length || outcome === "errored") this.noteProblems(agent, place, recorded);
    }
    if (this.isScored) tally.scores.push(...scoresOf(judge, recorded, index + 1));
    for (const mismatch of mismatches) {
      const open = this.open.get(mismatch.cause) ?? this.begin(mismatch.cause);
      countMismatch(open.tally, mismatch, recorded.case, index, open.rowsMax);
    }
  }

  private begin(cause: Cause) {
    const { full, rowsMax } = this.options;
    const open = { tally: emptyCauseTally(cause), rowsMax: full.includes(causeKey(cause)) ? 0 : rowsMax };
    this.open.set(cause, open);
    this.tally.causes.set(causeKey(cause), open.tally);
    return open;
  }

  private noteProblems(agent: AgentTally, place: number, { case: subject, observations }: Recorded): void {
    const trials = observations[place] ?? [];
    if (trials.every(({ outcome }) => outcome === "unsupported")) countKinds(agent.skipped, subject);
    for (const trial of trials) {
      if (trial.outcome === "answered" || (trial.outcome === "fault" && !this.judge.isOutage(place, trial))) continue;
      const outcome = trial.outcome === "unsupported" ? "skipped" : "errored";
      addProblem(agent, { outcome, message: unquoted(trial.message, subject.metadata), count: 1 });
    }
  }
}

function addProblem({ problems }: AgentTally, { outcome, message: given, count }: Problem): void {
  // Messages that name each case would otherwise grow without bound.
  const message = problems.has(outcome + given) || problems.size < PROBLEMS_MAX ? given : "Other reasons.";
  problems.set(outcome + message, { outcome, message, count: count + (problems.get(outcome + message)?.count ?? 0) });
}

export function mergeTally(into: Tally, from: Tally, rowsMax: number): void {
  for (const name of Object.keys(from.totals) as (keyof Totals)[]) into.totals[name] += from.totals[name];
  into.credits += from.credits;
  addKinds(into.kinds, from.kinds);
  for (const score of from.scores) into.scores.push(score);
  for (const [place, added] of from.agents.entries()) {
    const agent = into.agents[place] as AgentTally;
    for (const name of ["checked", "failed"] as const)
      agent[name] = agent[name].map((count, check) => count + (added[name][check] ?? 0));
    for (const name of ["unread", "departed"] as const) agent[name] += added[name];
    addKinds(agent.skipped, added.skipped);
    for (const part of added.writes) agent.writes.add(part);
    for (const problem of added.problems.values()) addProblem(agent, problem);
  }
  for (const [key, added] of from.causes)
    into.causes.set(key, mergeCauseTally(into.causes.get(key) ?? emptyCauseTally(added.cause), added, rowsMax));
}
