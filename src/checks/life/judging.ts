import { type Billed, differingInstants, type Invoice, invoiceAt } from "../../cases/life/invoice.js";
import type { Life } from "../../cases/life/life.js";
import type { Policy } from "../../policy/dimensions.js";
import { walkOnce } from "../../policy/life/walk.js";
import type { Observation } from "../../world/observation.js";
import type { Answer } from "../answer.js";
import { type Cause, type Mismatch, SHARED } from "../cause.js";
import { departureOf } from "../conformance.js";
import { DatedLife } from "../dated-case.js";
import type { Expectations, ExpectedOfAgent } from "../expectations.js";
import { Mismatches } from "../mismatches.js";
import type { Property } from "../property.js";
import { distance } from "../scope.js";
import { type Breach, type Law, laws } from "./laws.js";
import { answerAtInstant, readTrials } from "./read.js";
import { REFUSAL, REFUSED_MESSAGE, refusalsInQuestion } from "./refusals.js";

/** What the judge lends to the judging of a life. */
interface Court<Check> {
  own: Property[];
  /** Judges answers to one step, as it does outside a life. */
  compare(answers: Answer[], mismatches: Mismatches): void;
  isOutage(place: number, observation: Observation): boolean;
  checkMade(place: number, name: string, held: boolean): Check;
}

/** One agent's way through the life. */
interface Course {
  agent: ExpectedOfAgent;
  billed: Billed;
  /** What its policy gives, and the steps that it turned down though that doesn't. */
  due: Invoice[];
  strays: number[];
  inQuestion: ReturnType<typeof refusalsInQuestion>;
  breaches: { law: Law; breach: Breach }[];
  /** The mismatch from which its invoices now follow, and whether that is its own doing. */
  astray?: { mismatch: Mismatch; isOwn: boolean } | undefined;
}

const isDeparture = (cause: Cause) => cause.kind === "unexplained" || cause.kind === "unstable";

/**
 * Judges a life instant by instant, each as a case of one step. An agent's first difference is its cause: what it bills
 * afterwards only adds to the size of that, until a renewal shows it to be back where its policy has it.
 */
export class LifeJudging<Check> {
  readonly checks: Check[] = [];
  private readonly life: DatedLife;
  private readonly found: Mismatch[];
  private readonly courses: Course[] = [];
  /** The last instant at which the agents can be compared: after it, they have not lived the same life. */
  private comparedUntil = Infinity;
  private hasDiverged = false;

  constructor(
    private readonly expectations: Expectations,
    life: Life,
    observations: Observation[][],
    private readonly court: Court<Check>,
  ) {
    this.life = new DatedLife(life);
    const mismatches = new Mismatches(expectations, this.life);
    const count = (place: number, name: string, held: boolean) => this.checks.push(court.checkMade(place, name, held));
    const reading = { life: this.life, mismatches, isOutage: court.isOutage, count, own: court.own };
    for (const agent of expectations.agents) {
      const billed = readTrials(agent, observations[agent.place] ?? [], reading);
      if (!billed) continue;
      const walked = agent.yardstick && walkOnce(this.life.timed, agent.yardstick, billed.refused);
      this.courses.push({
        agent,
        billed,
        due: walked?.invoices ?? billed.invoices,
        strays: walked?.strays ?? [],
        inQuestion: refusalsInQuestion(expectations, agent, this.life.timed, billed, walked?.strays ?? []),
        breaches: [],
      });
    }
    this.found = mismatches.found;
  }

  judge(at: number | undefined): { mismatches: Mismatch[]; answers: Answer[] } {
    for (const course of this.courses) this.checkLaws(course);
    const instants = this.instantsInDoubt();
    for (const [place, instant] of instants.entries()) this.judgeInstant(instant, instants[place - 1] ?? instant);
    const timed = this.found.filter((one) => one.at !== undefined);
    const telling = at ?? (timed.find(({ cause }) => isDeparture(cause)) ?? timed[0])?.at;
    return { mismatches: this.found, answers: this.courses.map((course) => this.shownAnswer(course, telling)) };
  }

  answersOver(place: number): Answer[] {
    const answers: Answer[] = [];
    const course = this.courses.find(({ agent }) => agent.place === place);
    const billed = course ? [...course.billed.invoices, ...course.due].map(({ at }) => at) : [];
    for (const at of [...new Set([...billed, ...this.life.timed.times])].sort((a, b) => a - b)) {
      if (course && !answers.at(-1)?.departure) answers.push(this.shownAnswer(course, at));
    }
    return answers;
  }

  private answer({ agent, billed, strays }: Course, at: number): Answer {
    return answerAtInstant(agent, billed, this.life.momentAt(at).without(strays), at);
  }

  /** Where nothing is wrong no instant is worth working out, and the life's last stands for them all. */
  private shownAnswer(course: Course, at: number | undefined): Answer {
    if (at === undefined) return answerAtInstant(course.agent, course.billed, this.life, this.life.timed.until);
    const answer = this.answer(course, at);
    answer.departure = departureOf(answer);
    return answer;
  }

  private checkLaws(course: Course): void {
    const { agent, billed } = course;
    const { life, times, until } = this.life.timed;
    const roundingUnit = agent.ruled.roundTo === "major" ? 10 ** life.currencyDecimals : 1;
    const lived = { life, times, until, invoices: billed.invoices, refused: billed.refused, roundingUnit };
    for (const law of laws) {
      const breach = law.check(lived);
      if (breach === undefined) continue;
      this.checks.push(this.court.checkMade(agent.place, law.name, breach === true));
      if (breach !== true) course.breaches.push({ law, breach });
    }
  }

  /** Those at which anything differs from anything else, in order. At all the others there is nothing to find. */
  private instantsInDoubt(): number[] {
    const { timed } = this.life;
    const instants: number[] = [];
    for (const [index, { agent, billed, due, strays, inQuestion, breaches }] of this.courses.entries()) {
      instants.push(...differingInstants(billed.invoices, due));
      if (agent.breaks.length > 0)
        instants.push(...differingInstants(due, walkOnce(timed, agent.target as Policy, strays).invoices));
      for (const other of this.courses.slice(0, index))
        instants.push(...differingInstants(billed.invoices, other.billed.invoices));
      for (const step of strays.slice(0, 1)) instants.push(timed.times[step] as number);
      for (const { at } of inQuestion) instants.push(at);
      for (const { breach } of breaches) instants.push(breach.at);
    }
    return instants.length === 0 ? instants : [...new Set(instants)].sort((a, b) => a - b);
  }

  private judgeInstant(at: number, previous: number): void {
    const mismatches = new Mismatches(this.expectations, this.life.momentAt(at));
    mismatches.hasDiverged = this.hasDiverged;
    for (const course of this.courses)
      if (course.astray && this.isBack(course, previous, at)) course.astray = undefined;
    this.checkRefusals(at, mismatches);
    const lawless = this.courses.filter((course) => this.breaksLaw(course, at, mismatches));
    const answers = this.courses.map((course) => this.answer(course, at));
    const isJudged = (course: Course) => !course.astray?.isOwn && !lawless.includes(course);
    const judged = answers.filter((_, index) => isJudged(this.courses[index] as Course));
    const before = mismatches.found.length;
    // Agents that have lived different lives can only be held to their own policies.
    for (const group of at > this.comparedUntil ? judged.map((one) => [one]) : [judged])
      this.court.compare(group, mismatches);

    this.askAboutRefusals(at, mismatches);

    const followOns = new Set<Mismatch>();
    for (const [index, course] of this.courses.entries()) {
      const answer = answers[index] as Answer;
      const isHis = ({ cause }: Mismatch) =>
        cause.kind !== "question" && (cause.agent ?? answer.place) === answer.place;
      const latest = lawless.includes(course)
        ? mismatches.found.findLast(isHis)
        : mismatches.found.slice(before).find((one) => isDeparture(one.cause) && isHis(one));
      const isOwn = !!latest && !(latest.cause.kind === "unexplained" && latest.cause.subject === SHARED);
      // With no peer left beside it, an agent that shared the first difference seems to be making one of its own.
      const isAlone = judged.length < 2 || at > this.comparedUntil;
      if (course.astray && (course.astray.isOwn || !isOwn || isAlone)) {
        const { mismatch } = course.astray;
        mismatch.size = Math.max(mismatch.size ?? Math.abs(mismatch.gap), distance(answer.observed, answer.due));
        if (latest && !course.astray.isOwn) followOns.add(latest);
      } else if (latest) course.astray = { mismatch: this.known(latest) ?? latest, isOwn };
      for (const { law, breach } of course.astray ? course.breaches : []) {
        if (law.isOfGain && breach.at === at)
          mismatches.symptom(answer.place, law.name, course.astray?.mismatch.cause as Cause);
      }
    }
    for (const mismatch of mismatches.found) {
      const known = this.known(mismatch);
      if (known?.gap === 0 && known.cause.kind !== "unexplained") known.gap = mismatch.gap;
      if (known || followOns.has(mismatch)) continue;
      mismatch.at = at;
      this.found.push(mismatch);
      this.hasDiverged ||= mismatch.cause.kind === "question" || mismatch.cause.kind === "ruling";
    }
  }

  private known({ cause }: Mismatch): Mismatch | undefined {
    return this.found.find((one) => one.cause === cause);
  }

  /** Whether it has renewed as its policy does, between two instants that are in doubt. */
  private isBack({ billed, due }: Course, from: number, to: number): boolean {
    const { times } = this.life.timed;
    return billed.invoices.some(({ at }) => at > from && at < to && !times.includes(at) && invoiceAt(due, at));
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
    const { times } = this.life.timed;
    // Whatever else it turns down may follow from the first.
    const refusing = this.courses.filter(({ strays: [first = -1], astray }) => !astray?.isOwn && times[first] === at);
    if (refusing.length === 0) return;
    const details = { gap: 0, message: REFUSED_MESSAGE, ways: [REFUSAL] };
    const stepsOf = ({ billed }: Course) => String(billed.refused.filter((step) => times[step] === at));
    const isShared =
      this.courses.length > 1 && at <= this.comparedUntil && new Set(this.courses.map(stepsOf)).size === 1;
    if (isShared) mismatches.unexplained(undefined, SHARED, details);
    else {
      for (const { agent } of refusing) mismatches.unexplained(agent.place, "amounts", details);
      this.comparedUntil = Math.min(this.comparedUntil, at - 1);
    }
  }

  /** Whether a law names what is wrong with its invoice at this instant. A gain is reported beside any other cause. */
  private breaksLaw({ agent, breaches, astray }: Course, at: number, mismatches: Mismatches): boolean {
    let isNamed = false;
    for (const { law, breach } of breaches) {
      if (breach.at !== at || (!law.isOfGain && (astray?.isOwn || isNamed))) continue;
      mismatches.violation(agent.place, law.name, { gap: breach.gap, message: breach.message });
      isNamed ||= !law.isOfGain;
      // A bug that is already known may break a law on some of its cases.
      const bug = !law.isOfGain && mismatches.triggerFor(agent.place, "amounts");
      if (bug)
        mismatches.symptom(agent.place, law.name, mismatches.unexplained(agent.place, "amounts", { gap: breach.gap }));
    }
    return isNamed;
  }
}
