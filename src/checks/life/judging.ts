import { differingInstants } from "../../cases/life/invoice.js";
import type { Life } from "../../cases/life/life.js";
import type { Observation } from "../../world/observation.js";
import type { Answer } from "../answer.js";
import { type Cause, isShared, type Mismatch, SHARED } from "../cause.js";
import { DatedLife } from "../dated-case.js";
import type { Expectations } from "../expectations.js";
import { Mismatches } from "../mismatches.js";
import { distance } from "../scope.js";
import { Course } from "./course.js";
import { type LifeChecks, readTrials } from "./read.js";
import { REFUSAL, REFUSED_MESSAGE } from "./refusals.js";

/** What the judge lends to the judging of a life. */
interface FromJudge extends LifeChecks {
  /** Judges answers to one step, as it does outside a life. */
  compare(answers: Answer[], mismatches: Mismatches): void;
}

const isDeparture = (cause: Cause) => cause.kind === "unexplained" || cause.kind === "unstable";

const concerns = ({ cause }: Mismatch, { agent: { place } }: Course) =>
  cause.kind !== "question" && (cause.agent ?? place) === place;

/**
 * Judges a life instant by instant, each as a case of one step. An agent's first difference is its cause: what it bills
 * afterwards only adds to the size of that, until a renewal shows it to be back where its policy has it.
 */
export class LifeJudging {
  readonly courses: Course[] = [];
  private readonly life: DatedLife;
  private readonly found: Mismatch[];
  /** The last instant at which the agents can be compared: after it, they have not lived the same life. */
  private comparedUntil = Infinity;
  private hasDiverged = false;

  constructor(
    private readonly expectations: Expectations,
    life: Life,
    observations: Observation[][],
    private readonly judge: FromJudge,
  ) {
    this.life = new DatedLife(life);
    const mismatches = new Mismatches(expectations, this.life);
    for (const agent of expectations.agents) {
      const billed = readTrials(agent, observations[agent.place] ?? [], this.life, mismatches, judge);
      if (billed) this.courses.push(new Course(expectations, agent, this.life, billed));
    }
    this.found = mismatches.found;
  }

  /** The answers are to the instant `at`, or else to the first at which anything is wrong. */
  judgeAll(at: number | undefined): { mismatches: Mismatch[]; answers: Answer[] } {
    for (const course of this.courses)
      course.checkLaws(this.courses, (name, held) => this.judge.count(course.agent.place, name, held));
    const instants = this.instantsInDoubt();
    for (const [place, instant] of instants.entries()) this.judgeInstant(instant, instants[place - 1] ?? instant);
    const timed = this.found.filter((one) => one.at !== undefined);
    const telling = at ?? (timed.find(({ cause }) => isDeparture(cause)) ?? timed[0])?.at;
    return { mismatches: this.found, answers: this.courses.map((course) => course.shownAt(telling)) };
  }

  /** Those at which anything differs from anything else, in order. At all the others there is nothing to find. */
  private instantsInDoubt(): number[] {
    const instants: number[] = [];
    for (const [index, course] of this.courses.entries()) {
      instants.push(...course.instantsInDoubt());
      for (const other of this.courses.slice(0, index))
        instants.push(...differingInstants(course.billed.invoices, other.billed.invoices));
    }
    return instants.length === 0 ? instants : [...new Set(instants)].sort((a, b) => a - b);
  }

  private judgeInstant(at: number, previous: number): void {
    const { courses } = this;
    const mismatches = new Mismatches(this.expectations, this.life.momentAt(at));
    mismatches.hasDiverged = this.hasDiverged;
    for (const course of courses) if (course.astray && course.isBackBetween(previous, at)) course.astray = undefined;
    this.checkRefusals(at, mismatches);
    const lawless = courses.filter((course) => this.breaksLaw(course, at, mismatches));
    const answers = new Map(courses.map((course) => [course, course.answerAt(at)]));
    const judged = [...answers].flatMap(([course, answer]) =>
      course.astray?.isOwn || lawless.includes(course) ? [] : answer,
    );
    const before = mismatches.found.length;
    // Agents that have lived different lives can only be held to their own policies.
    const areApart = at > this.comparedUntil;
    for (const group of areApart ? judged.map((one) => [one]) : [judged]) this.judge.compare(group, mismatches);
    this.askAboutRefusals(at, mismatches);

    const followOns = [...answers].flatMap(([course, answer]) => {
      const latest = lawless.includes(course)
        ? mismatches.found.findLast((one) => concerns(one, course))
        : mismatches.found.slice(before).find((one) => isDeparture(one.cause) && concerns(one, course));
      const followOn = this.follow(course, answer, latest, areApart || judged.length < 2);
      for (const { law, breach } of course.breaches)
        if (course.astray && law.isOfGain && breach.at === at)
          mismatches.symptom(answer.place, law.name, course.astray.mismatch.cause);
      return followOn ?? [];
    });
    for (const mismatch of mismatches.found) if (!followOns.includes(mismatch)) this.keep(mismatch, at);
  }

  /** Notes that the agent has gone astray, or how much further. Returns `latest` if that only follows from before. */
  private follow(course: Course, answer: Answer, latest: Mismatch | undefined, isAlone: boolean): Mismatch | undefined {
    const { astray } = course;
    const isOwn = !!latest && !isShared(latest.cause);
    // With no peer left beside it, an agent that shared the first difference seems to be making one of its own.
    if (astray && (astray.isOwn || !isOwn || isAlone)) {
      const { mismatch } = astray;
      mismatch.size = Math.max(mismatch.size ?? Math.abs(mismatch.gap), distance(answer.observed, answer.due));
      return astray.isOwn ? undefined : latest;
    }
    if (latest) course.astray = { mismatch: this.known(latest) ?? latest, isOwn };
    return undefined;
  }

  /** A cause counts once in a life, where it first shows. A refusal may cost something only later. */
  private keep(mismatch: Mismatch, at: number): void {
    const known = this.known(mismatch);
    if (known?.gap === 0 && known.cause.kind !== "unexplained") known.gap = mismatch.gap;
    if (known) return;
    mismatch.at = at;
    this.found.push(mismatch);
    this.hasDiverged ||= mismatch.cause.kind === "question" || mismatch.cause.kind === "ruling";
  }

  private known({ cause }: Mismatch): Mismatch | undefined {
    return this.found.find((one) => one.cause === cause);
  }

  /** After the amounts, so that a question which moves those too has its worth. */
  private askAboutRefusals(at: number, mismatches: Mismatches): void {
    for (const { agent, inQuestion, astray } of this.courses) {
      for (const { dimension, isRuled } of astray?.isOwn ? [] : inQuestion.filter((one) => one.at === at)) {
        if (isRuled) mismatches.ruling(agent.place, dimension, { gap: 0 });
        else if (this.courses.length > 1 && at <= this.comparedUntil) mismatches.question(dimension, 0);
      }
    }
  }

  private checkRefusals(at: number, mismatches: Mismatches): void {
    const refusing = this.courses.filter(({ straysAt, astray }) => !astray?.isOwn && straysAt === at);
    if (refusing.length === 0) return;
    const details = { gap: 0, message: REFUSED_MESSAGE, ways: [REFUSAL] };
    const stepsOf = ({ billed }: Course) => String(billed.refused.filter((step) => this.life.timed.times[step] === at));
    if (this.courses.length > 1 && at <= this.comparedUntil && new Set(this.courses.map(stepsOf)).size === 1) {
      mismatches.unexplained(undefined, SHARED, details);
      return;
    }
    for (const { agent } of refusing) mismatches.unexplained(agent.place, "amounts", details);
    this.comparedUntil = Math.min(this.comparedUntil, at - 1);
  }

  /** Whether a law names what is wrong with its invoice at this instant. A gain is reported beside any other cause. */
  private breaksLaw({ agent: { place }, breaches, astray }: Course, at: number, mismatches: Mismatches): boolean {
    let isNamed = false;
    for (const { law, breach } of breaches) {
      if (breach.at !== at || (!law.isOfGain && (astray?.isOwn || isNamed))) continue;
      const { gap, message } = breach;
      mismatches.violation(place, law.name, { gap, message });
      isNamed ||= !law.isOfGain;
      // A bug that is already known may break a law on some of its cases.
      if (!law.isOfGain && mismatches.triggerFor(place, "amounts"))
        mismatches.symptom(place, law.name, mismatches.unexplained(place, "amounts", { gap }));
    }
    return isNamed;
  }
}
