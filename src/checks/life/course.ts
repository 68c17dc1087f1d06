import { type Billed, differingInstants, type Invoice, invoiceAt, isIdentical } from "../../cases/life/invoice.js";
import type { Policy } from "../../policy/dimensions.js";
import { walkOnce } from "../../policy/life/walk.js";
import type { Answer } from "../answer.js";
import type { Mismatch } from "../cause.js";
import { departureOf } from "../conformance.js";
import type { DatedLife } from "../dated-case.js";
import type { Expectations, ExpectedOfAgent } from "../expectations.js";
import { type Breach, type Law, laws } from "./laws.js";
import { answerAtInstant } from "./read.js";
import { refusalsInQuestion } from "./refusals.js";

/** One agent's way through one life. */
export class Course {
  /** What its policy gives, and the steps that it turned down though that doesn't. */
  readonly due: Invoice[];
  readonly strays: number[];
  readonly inQuestion: ReturnType<typeof refusalsInQuestion>;
  readonly breaches: { law: Law; breach: Breach }[] = [];
  /** The mismatch from which its invoices now follow, and whether that is its own doing. */
  astray: { mismatch: Mismatch; isOwn: boolean } | undefined = undefined;
  private byLaw: ReturnType<Law["check"]>[] | undefined = undefined;

  constructor(
    expectations: Expectations,
    readonly agent: ExpectedOfAgent,
    private readonly life: DatedLife,
    readonly billed: Billed,
  ) {
    const walked = agent.yardstick && walkOnce(life.timed, agent.yardstick, billed.refused);
    this.due = walked?.invoices ?? billed.invoices;
    this.strays = walked?.strays ?? [];
    this.inQuestion = refusalsInQuestion(expectations, agent, life.timed, billed, this.strays);
  }

  /** `count` hears of each law that the life tests. What they made of a peer that billed the very same holds here too. */
  checkLaws(peers: Course[], count: (name: string, held: boolean) => void): void {
    const { life, times, until } = this.life.timed;
    const { invoices, refused } = this.billed;
    const roundingUnit = this.agent.ruled.roundTo === "major" ? 10 ** life.currencyDecimals : 1;
    const lived = { life, times, until, invoices, refused, roundingUnit };
    const twin = peers.find((peer) => peer.byLaw && isIdentical(peer.billed, this.billed));
    this.byLaw = twin?.byLaw ?? laws.map((law) => law.check(lived));
    for (const [place, law] of laws.entries()) {
      const breach = this.byLaw[place];
      if (breach !== undefined) count(law.name, breach === true);
      if (typeof breach === "object") this.breaches.push({ law, breach });
    }
  }

  /** When it first turns down a step that its policy takes. Whatever else it turns down may follow from that. */
  get straysAt(): number | undefined {
    return this.life.timed.times[this.strays[0] ?? -1];
  }

  /** The instants at which it leaves its policy, that leaves the rulings, or a law is broken. */
  instantsInDoubt(): number[] {
    const { agent, billed, due, strays, straysAt } = this;
    const instants = differingInstants(billed.invoices, due);
    if (agent.breaks.length > 0)
      instants.push(...differingInstants(due, walkOnce(this.life.timed, agent.target as Policy, strays).invoices));
    if (straysAt !== undefined) instants.push(straysAt);
    for (const { at } of this.inQuestion) instants.push(at);
    for (const { breach } of this.breaches) instants.push(breach.at);
    return instants;
  }

  answerAt(at: number): Answer {
    return answerAtInstant(this.agent, this.billed, this.life.momentAt(at).without(this.strays), at);
  }

  /** With its departure. Where nothing is wrong no instant is worth working out, and the last stands for them all. */
  shownAt(at: number | undefined): Answer {
    if (at === undefined) return answerAtInstant(this.agent, this.billed, this.life, this.life.timed.until);
    const answer = this.answerAt(at);
    answer.departure = departureOf(answer);
    return answer;
  }

  /** One for each step and each invoice, up to its first departure. */
  answersOver(): Answer[] {
    const answers: Answer[] = [];
    const billedAt = [...this.billed.invoices, ...this.due].map(({ at }) => at);
    for (const at of [...new Set([...billedAt, ...this.life.timed.times])].sort((a, b) => a - b))
      if (!answers.at(-1)?.departure) answers.push(this.shownAt(at));
    return answers;
  }

  /** Whether it has renewed as its policy does, between two instants that are in doubt. */
  isBackBetween(from: number, to: number): boolean {
    const { times } = this.life.timed;
    return this.billed.invoices.some(
      ({ at }) => at > from && at < to && !times.includes(at) && invoiceAt(this.due, at),
    );
  }
}
