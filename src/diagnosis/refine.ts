import { causeKey, isShared, type Unexplained } from "../checks/cause.js";
import { ANY_FIELD } from "../checks/compare-pair.js";
import type { Bucket, Tally } from "../checks/tally.js";
import { allHold, dated } from "../checks/triggers.js";
import type { Recorded } from "../world/observation.js";
import type { AgentFit } from "./agent-fit.js";
import { triggersOf } from "./find-triggers.js";
import { adoptFits } from "./fit-agents.js";
import { learnHouseRules } from "./house-rules.js";
import type { Inquiry } from "./inquiry.js";
import { dropFaultsInDisguise } from "./near-misses.js";
import { repeatable, unmirrored } from "./second-look.js";
import { SAMPLES_MAX, type StoredCases } from "./sources.js";
import { apartFromKnown, type Unpatterned } from "./unpatterned.js";

const REFIT_CASES = 12;
/** New fields that keep turning up, on more cases than this, are one field whose name is made from the case. */
const FIRST_SIGHTINGS_MAX = 6;

export function samplesOf(stored: StoredCases, { mismatches }: Bucket, count = SAMPLES_MAX): Recorded[] {
  return stored.casesNumbered(mismatches.slice(0, count).map(({ caseNumber }) => caseNumber));
}

/** Looks into what the analysis leaves over. Each step is taken once for the same cases. */
export class Refiner {
  private readonly refitted = new Set<string>();
  private readonly searched = new Set<string>();

  constructor(
    private readonly inquiry: Inquiry,
    private readonly fits: AgentFit[],
    private readonly stored: StoredCases,
    /** Triggers from earlier runs, which are kept as they are. */
    private readonly known: Unexplained[],
    private readonly unpatterned: Unpatterned[],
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
      const { agents, ...rest } = this.inquiry.lens;
      return JSON.stringify([agents.map(({ fit, family, ...agent }) => [agent, fit.slips]), rest]);
    };
    const before = judgedBy();
    this.foldFields(open.filter(({ cause }) => cause.subject.startsWith("field:")));
    await this.refit(open.filter(({ cause }) => cause.subject === "amounts" || isShared(cause)));
    if (judgedBy() !== before) return true;

    // What the agents share comes last, since it is what is left once each one's own doing is known.
    const rests = open.filter(({ cause }) => cause.conditions.length === 0);
    for (const rest of rests.sort((a, b) => Number(isShared(a.cause)) - Number(isShared(b.cause)))) {
      const mark = `${causeKey(rest.cause)} ${Math.min(rest.cases, SAMPLES_MAX)}`;
      // What is laid at neither agent's door may turn out to be what has just been learnt of each.
      if (this.searched.has(mark) || (rest.cause.agent === undefined && judgedBy() !== before)) continue;
      this.searched.add(mark);
      const kin = open.filter(({ cause }) => this.isKin(cause, rest.cause));
      await this.searchTriggers(rest.cause, kin, tally.totals.cases);
      if (rest.cause.subject !== "amounts" && !isShared(rest.cause)) continue;
      dropFaultsInDisguise(this.inquiry);
      learnHouseRules(this.inquiry);
    }
    return judgedBy() !== before;
  }

  private foldFields(buckets: (Bucket & { cause: Unexplained })[]): void {
    const nameOf = ({ cause }: (typeof buckets)[number]) => cause.subject.slice("field:".length);
    const named = buckets.filter((bucket) => nameOf(bucket) !== ANY_FIELD);
    const commonest = named.reduce((most, { cases }) => Math.max(most, cases), 0);
    // Names that are made from the case first turn up one after another. Fields that are always there come together.
    const firsts = new Set(named.map(({ mismatches }) => mismatches[0]?.caseNumber));
    if (firsts.size <= FIRST_SIGHTINGS_MAX || this.inquiry.lens.fleetingFields) return;
    const steady = named.filter(({ cases }) => cases > 1 && cases === commonest);
    const isPeak = named.every((bucket) => steady.includes(bucket) || bucket.cases * 3 < commonest);
    this.inquiry.learn({ fleetingFields: { but: isPeak ? steady.map(nameOf) : [] } });
  }

  private isKin(trigger: Unexplained, rest: Unexplained): boolean {
    const isKnown = this.known.some((known) => causeKey(known) === causeKey(trigger));
    return trigger.agent === rest.agent && trigger.subject === rest.subject && !isKnown;
  }

  private async refit(buckets: (Bucket & { cause: Unexplained })[]): Promise<void> {
    const fresh = buckets.flatMap((bucket) => {
      const cases = samplesOf(this.stored, bucket, REFIT_CASES).filter(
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
    this.inquiry.samples.push(...fresh.flatMap(({ cases }) => cases));
    if (fresh.length > 0) adoptFits(this.inquiry, this.fits);
  }

  private async searchTriggers(rest: Unexplained, kin: Bucket[], cases: number): Promise<void> {
    const { inquiry } = this;
    let failing = kin.flatMap((bucket) => samplesOf(this.stored, bucket));
    failing = await repeatable(inquiry, failing, rest.agent, this.trials);
    if (rest.agent !== undefined && rest.subject === "amounts")
      failing = await unmirrored(inquiry, failing, rest.agent);
    const inCredit = isShared(rest) ? failing.filter((recorded) => inquiry.departsInCredit(recorded)) : [];
    if (inCredit.length > 0) failing = inCredit;
    let found =
      failing.length === 0
        ? []
        : await triggersOf(inquiry, {
            failing,
            isTelling: inCredit.length > 0 ? (recorded) => inquiry.departsInCredit(recorded) : undefined,
            isHit: ({ cause }) => cause.kind === "unexplained" && this.isKin(cause, rest),
            isMask: ({ cause }) =>
              cause.kind === "unexplained" &&
              (cause.subject === rest.subject || (isShared(rest) && cause.subject === "amounts")),
            wholeLedger: rest.subject === "accounts" && rest.agent === undefined,
            rate: kin.reduce((sum, bucket) => sum + bucket.cases, 0) / cases,
            mayProbe: !rest.subject.startsWith("faults:"),
          });
    // One house rule is one finding: it is not cut into pieces that leave some of it over.
    const isCovered = ({ case: subject }: Recorded) => found.some((trigger) => allHold(trigger, dated(subject)));
    if (isShared(rest) && !failing.every(isCovered)) found = [];
    else if (found.length === 0) return;
    found = apartFromKnown(found, { rest, kin, failing, casesRun: cases }, this.unpatterned);
    const others = inquiry.analysis.triggers.filter((trigger) => !this.isKin(trigger, rest));
    const added = found
      .map((conditions) => ({ ...rest, conditions }))
      .filter((trigger) => others.every((other) => causeKey(other) !== causeKey(trigger)));
    inquiry.learn({ triggers: [...others, ...added] });
  }
}
