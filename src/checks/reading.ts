import type { Entry } from "../billing/entry.js";
import { type Ledger, readLedger, slots } from "../billing/ledger.js";
import type { Case } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import type { Policy } from "../policy/dimensions.js";
import type { Fit } from "../policy/fit.js";
import { amountsIn, hasCharge, type Layout, layoutIn } from "../policy/layout.js";
import { type Match, matchPolicy, type Sample } from "../policy/match.js";
import type { Amounts } from "../policy/model.js";
import { type Terms, termsOf } from "../policy/terms.js";
import { possibleTimings, type Timing } from "../policy/timing.js";
import type { AgentProfile } from "../world/agent.js";
import type { FaultSchedule } from "../world/fault-schedule.js";
import type { Keeping } from "../world/holdings.js";
import type { Scenario } from "../world/observation.js";
import type { Trace } from "../world/trace.js";
import { unmapped } from "./breakage.js";
import type { Subject } from "./property.js";

/** A scenario, with its times read when a check first needs them. */
export class Sitting {
  private read: Terms | undefined = undefined;

  constructor(readonly scenario: Scenario) {}

  get terms(): Terms {
    this.read ??= termsOf(this.scenario.case);
    return this.read;
  }
}

/** One answer to one case, as the checks see it. What most cases never need is worked out on demand. */
export class Reading implements Subject, Sample {
  readonly case: Case;
  readonly role: Role;
  readonly schedule: FaultSchedule | undefined;
  readonly ledger: Ledger;
  readonly observed: Amounts;
  creditOnly = false;
  /** It broke no property. */
  holds = true;
  private matched: Match | undefined = undefined;

  constructor(
    private readonly sitting: Sitting,
    readonly agent: AgentProfile,
    readonly entries: Entry[],
    readonly trace: Trace | undefined,
    private readonly fit: Fit,
    private readonly ruled: Partial<Policy> = {},
    readonly keeping: Keeping | undefined = undefined,
  ) {
    this.case = sitting.scenario.case;
    this.role = agent.role;
    this.schedule = sitting.scenario.schedule;
    this.ledger = readLedger(entries, agent.chart, this.case.currencyDecimals);
    this.observed = amountsIn(this, fit.defers);
  }

  get terms(): Terms {
    return this.sitting.terms;
  }

  /** Whether even the credit can be trusted. If it can't, a property has said why. */
  get legible(): boolean {
    const { badAmount, unknownAccount, credit, totals } = this.ledger;
    if (badAmount) return false;
    return credit !== 0 || (totals[slots.unused_time_credit + 1] === 0 && (!unknownAccount || unmapped(this) === 0));
  }

  get mayDefer(): boolean {
    return this.fit.defers || this.fit.policies.length === 0;
  }

  get timings(): (Timing | undefined)[] {
    return possibleTimings(this.fit.policies, this.ruled, this.role);
  }

  get roundsToMajor(): boolean {
    return this.ruled.roundTo === "major";
  }

  get layout(): Layout {
    return layoutIn(this, this.fit.defers);
  }

  /** Against the agent's yardstick, which is the same at every call. */
  match(policy: Policy): Match {
    this.matched ??= matchPolicy(policy, this);
    return this.matched;
  }
}

/** What the customer is left with: the credit, less the charge and tax unless only the credit is compared. */
export function customerGain({ credit, charge, tax }: Amounts, creditOnly: boolean): number {
  return creditOnly ? credit : credit - charge - tax;
}

/** Whether it has a charge, and no other answer to the case has one to compare it with. */
export function hasOnlyCharge(reading: Reading, readings: (Reading | undefined)[]): boolean {
  if (!hasCharge(reading.role, reading.case)) return false;
  for (const other of readings) if (other !== reading && other?.role === reading.role) return false;
  return true;
}
