import { causeKey, type Unexplained } from "../../checks/cause.js";
import { sameTotals } from "../../checks/diff.js";
import type { Bucket, Tally } from "../../checks/tally.js";
import type { Recorded } from "../../observations/observation.js";
import { SAMPLES_MAX, type Sweep } from "../recording/sweep.js";
import type { AgentFit } from "./agent-fit.js";
import { triggersOf } from "./find-triggers.js";
import { adoptFits } from "./fit-agents.js";
import type { Inquiry } from "./inquiry.js";

const ASK_AGAIN_MAX = { free: 16, paid: 3 };
const REFIT_CASES = 12;

export function samplesOf(sweep: Sweep, { mismatches }: Bucket, count = SAMPLES_MAX): Recorded[] {
  return sweep.fetch(mismatches.slice(0, count).map(({ caseNumber }) => caseNumber));
}

/** Looks into what the analysis leaves over. Each step is taken once for the same cases. */
export class Refiner {
  private readonly refitted = new Set<string>();
  private readonly searched = new Set<string>();

  constructor(
    private readonly inquiry: Inquiry,
    private readonly fits: AgentFit[],
    private readonly sweep: Sweep,
    /** Triggers from earlier runs, which are kept as they are. */
    private readonly known: Unexplained[],
    private readonly trials: number,
  ) {
    inquiry.learn({ triggers: known });
  }

  /** True if it learnt something that changes how cases are judged. */
  async refine(tally: Tally): Promise<boolean> {
    const open = [...tally.buckets]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([, bucket]) => (bucket.cause.kind === "unexplained" ? { ...bucket, cause: bucket.cause } : []));
    const judgedBy = () => {
      const { agents, pairs, triggers } = this.inquiry.lens;
      return JSON.stringify([
        agents.map(({ policy, fit, unstable }) => [policy, fit.slips, unstable]),
        pairs,
        triggers,
      ]);
    };
    const before = judgedBy();
    await this.refit(open.filter(({ cause }) => cause.subject === "amounts"));
    if (judgedBy() !== before) return true;

    for (const rest of open.filter(({ cause }) => cause.conditions.length === 0)) {
      const mark = `${causeKey(rest.cause)} ${Math.min(rest.cases, SAMPLES_MAX)}`;
      if (this.searched.has(mark)) continue;
      this.searched.add(mark);
      const kin = open.filter(({ cause }) => this.isKin(cause, rest.cause));
      await this.searchTriggers(rest.cause, kin, tally.totals.cases);
    }
    return judgedBy() !== before;
  }

  private isKin(trigger: Unexplained, rest: Unexplained): boolean {
    const isKnown = this.known.some((known) => causeKey(known) === causeKey(trigger));
    return trigger.agent === rest.agent && trigger.subject === rest.subject && !isKnown;
  }

  private async refit(buckets: (Bucket & { cause: Unexplained })[]): Promise<void> {
    const fresh = buckets.flatMap((bucket) => {
      const cases = samplesOf(this.sweep, bucket, REFIT_CASES).filter(
        (recorded) => !this.refitted.has(recorded.case.id),
      );
      for (const recorded of cases) this.refitted.add(recorded.case.id);
      const weighed = new Set(this.inquiry.evidence.map((recorded) => recorded.case.id));
      // A paid agent is probed only once it has given cause, even if that was on a case already weighed.
      return cases.length > 0
        ? { agent: bucket.cause.agent, cases: cases.filter((one) => !weighed.has(one.case.id)) }
        : [];
    });
    for (const [place, fit] of this.fits.entries()) {
      const own = fresh.filter(({ agent }) => (agent ?? place) === place);
      if (own.length > 0) await fit.reconsider(own.flatMap(({ cases }) => cases));
    }
    if (fresh.length > 0) adoptFits(this.inquiry, this.fits);
  }

  private async searchTriggers(rest: Unexplained, kin: Bucket[], cases: number): Promise<void> {
    const { inquiry } = this;
    const failing = await this.repeatable(
      kin.flatMap((bucket) => samplesOf(this.sweep, bucket)),
      rest.agent,
    );
    const found =
      failing.length === 0
        ? []
        : await triggersOf(inquiry, {
            failing,
            isHit: ({ cause }) =>
              cause.kind === "unexplained" && cause.agent === rest.agent && cause.subject === rest.subject,
            wholeLedger: rest.subject === "accounts",
            rate: kin.reduce((sum, bucket) => sum + bucket.cases, 0) / cases,
            mayProbe: !rest.subject.startsWith("faults:"),
          });
    if (found.length === 0) return;
    const others = inquiry.analysis.triggers.filter((trigger) => !this.isKin(trigger, rest));
    const added = found
      .map((conditions) => ({ ...rest, conditions }))
      .filter((trigger) => others.every((other) => causeKey(other) !== causeKey(trigger)));
    inquiry.learn({ triggers: [...others, ...added] });
  }

  /** Asks again, marks any agent that changes its answer as unstable, and keeps the cases that can be relied on. */
  private async repeatable(failing: Recorded[], suspect: number | undefined): Promise<Recorded[]> {
    const { inquiry } = this;
    const places = suspect === undefined ? undefined : [suspect];
    const some = failing.slice(0, ASK_AGAIN_MAX[inquiry.isPaid(places) ? "paid" : "free"]);
    const again = await inquiry.ask(some, { purpose: "probes", places, firstTrial: this.trials });
    const unstable = new Set<number>();
    const steady = again.flatMap((second, index) => {
      const first = some[index] as Recorded;
      const earlier = inquiry.judge.judge(first).readings;
      const changed = inquiry.judge.judge(second).readings.flatMap((reading, place) => {
        const before = earlier[place];
        return reading && before && !sameTotals(reading.ledger, before.ledger) ? place : [];
      });
      for (const place of changed) unstable.add(place);
      return changed.length === 0 ? first : [];
    });
    if (unstable.size === 0) return failing;
    inquiry.learn({
      agents: inquiry.analysis.agents.map((agent, place) => ({
        ...agent,
        unstable: agent.unstable || unstable.has(place),
      })),
    });
    return steady.length < 3 ? [] : steady;
  }
}
