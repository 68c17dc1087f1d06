import type { Entry } from "../billing/entry.js";
import { type Ledger, readLedger, slots } from "../billing/ledger.js";
import type { Case } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import type { Policy } from "../policy/dimensions.js";
import { amountsIn, hasCharge, type Layout, layoutIn } from "../policy/layout.js";
import { type Match, matchPolicy, predict, type Sample } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import { possibleTimings } from "../policy/timing.js";
import type { AgentProfile } from "../world/agent.js";
import type { FaultSchedule } from "../world/fault-schedule.js";
import type { Trace } from "../world/trace.js";
import { unmapped } from "./breakage.js";
import type { DatedCase } from "./dated-case.js";
import type { ExpectedOfAgent } from "./expectations.js";
import type { Subject } from "./property.js";

/** Amounts that neither the agent's own policy nor the one that the rulings allow gives. */
export interface Departure {
  due: Amounts;
  given: Amounts;
  inCredit: boolean;
  /** In the charge, the tax or what is carried. */
  inRest: boolean;
}

/** One agent's answer to one case, as the checks see it. What most cases never need is worked out on demand. */
export class Answer implements Subject, Sample {
  readonly agent: AgentProfile;
  readonly case: Case;
  readonly role: Role;
  readonly entries: Entry[];
  readonly trace: Trace | undefined;
  readonly ledger: Ledger;
  readonly observed: Amounts;
  // The judge fills in these three.
  restIsUnknown = false;
  brokeProperty = false;
  departure: Departure | undefined = undefined;
  private matched: Match | undefined = undefined;

  constructor(
    readonly expected: ExpectedOfAgent,
    readonly dated: DatedCase,
    { entries, trace }: { entries: Entry[]; trace?: Trace | undefined },
    readonly schedule: FaultSchedule | undefined = undefined,
  ) {
    this.agent = expected.profile;
    this.case = dated.case;
    this.role = expected.profile.role;
    this.entries = entries;
    this.trace = trace;
    this.ledger = readLedger(entries, this.agent.chart, this.case.currencyDecimals);
    this.observed = amountsIn(this, expected.fit.defers);
  }

  get place() {
    return this.expected.place;
  }

  get terms() {
    return this.dated.terms;
  }

  /** Whether even the credit can be trusted. If it can't, a property has said why. */
  get legible(): boolean {
    const { badAmount, unknownAccount, credit, totals } = this.ledger;
    if (badAmount) return false;
    return credit !== 0 || (totals[slots.unused_time_credit + 1] === 0 && (!unknownAccount || unmapped(this) === 0));
  }

  get mayDefer() {
    return this.expected.fit.defers || this.expected.fit.policies.length === 0;
  }

  get timings() {
    return possibleTimings(this.expected.fit.policies, this.expected.ruled, this.role);
  }

  get roundsToMajor() {
    return this.expected.ruled.roundTo === "major";
  }

  get keeping() {
    return this.expected.keeping;
  }

  get layout(): Layout {
    return layoutIn(this, this.expected.fit.defers);
  }

  /** How it compares with the agent's yardstick, if there is one yet. */
  get match(): Match | undefined {
    const { yardstick } = this.expected;
    this.matched ??= yardstick && matchPolicy(yardstick, this);
    return this.matched;
  }

  /** What the yardstick gives. Without one, there is nothing to go by but the answer. */
  get due(): Amounts {
    return this.match?.expected ?? this.observed;
  }

  /** What the agent would have answered, had it followed this policy. */
  under(policy: Policy): Amounts {
    return predict(policy, this.terms, this.role);
  }
}

/** Whether it has a charge, and no other answer to the case has one to compare it with. */
export function hasOnlyCharge(answer: Answer, answers: Answer[]): boolean {
  if (!hasCharge(answer.role, answer.case)) return false;
  for (const other of answers) if (other !== answer && other.role === answer.role) return false;
  return true;
}

/** Beside a switch to a paid plan, a cancellation has only its credit in common. */
export function sharesOnlyCredit(first: Answer, second: Answer): boolean {
  return hasCharge(first.role, first.case) !== hasCharge(second.role, second.case);
}
