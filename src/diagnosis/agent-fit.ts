import { Judge } from "../checks/judge.js";
import { buildLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { dimensionNames, isUnusual, valuesOf, withValue } from "../policy/dimensions.js";
import type { Family } from "../policy/family.js";
import { changesNothing, completePolicy, type Fit } from "../policy/fit.js";
import { Fitting } from "../policy/fitting.js";
import { amountsIn, usualLayout } from "../policy/layout.js";
import { matchPolicy, type Sample } from "../policy/match.js";
import { bestProbe, type Probe, probePool, probesFor } from "../policy/probes.js";
import type { AgentProfile } from "../world/agent.js";
import type { Recorded } from "../world/observation.js";
import { blankAnalysis, type Inquiry } from "./inquiry.js";

const PROBES_MAX = { free: 48, paid: 8 };
/** A probe that goes unanswered uses up several, so that an agent which is down is soon left alone. */
const UNANSWERED_COST = 7;
/** Fewer answers than this can be explained by almost anything. */
const SAMPLES_MIN = 12;
/**
 * Policies this close to the best are worth telling apart too. They differ from it by floating-point slips or, in an
 * agent with a fault, by a case or two on which the fault may have passed for another answer.
 */
const SLACK = { clean: 4, withMisses: 16 };

/** Finds the policy of one agent: fits it to the run's cases, then asks it the cases that tell the survivors apart. */
export class AgentFit {
  private readonly profile: AgentProfile;
  private readonly reader: Judge;
  private readonly asked = new Set<Probe["case"]["id"]>();
  private readonly unanswered: Probe[] = [];
  private fitting: Fitting | undefined;
  private layout: ReturnType<typeof usualLayout> = { layout: {}, defers: false };
  /** The samples that weren't picked for being wrong. */
  private fair: Sample[] = [];
  private isSettled = false;

  constructor(
    private readonly inquiry: Inquiry,
    private readonly place: number,
  ) {
    const { standard } = inquiry;
    this.profile = standard.agents[place] as AgentProfile;
    this.reader = new Judge(buildLens(blankAnalysis(standard.agents), standard));
  }

  /** `others` are answers to cases outside the run, such as its regression set. */
  async start(others: Recorded[], mayProbe: boolean): Promise<void> {
    const readings = this.read(this.inquiry.evidence);
    const lacking = mayProbe && readings.length > 0 ? Math.max(0, SAMPLES_MIN - readings.length) : 0;
    const opening = lacking > 0 ? probePool(this.inquiry.standard.settings).slice(0, lacking) : [];
    const extra = [...this.read(others), ...(await this.ask(opening))];
    this.layout = usualLayout(readings, extra);
    this.fair = [...readings, ...extra].map((reading) => this.sampleOf(reading));
    this.fitting = new Fitting({ settlement: this.layout.layout.settlement }, this.fair);
    await this.probe(mayProbe);
  }

  /** Cases that the fit didn't explain may only have been the first to tell two policies apart. */
  async reconsider(unexplained: Recorded[]): Promise<void> {
    if (!this.fitting?.fits(this.fair)) return;
    for (const reading of this.read(unexplained)) this.fitting.add(this.sampleOf(reading));
    await this.probe(true);
  }

  result(): Fit {
    const policies = this.fitting?.fits(this.fair) ? this.fitting.best() : [];
    const [best] = policies;
    if (!best) return { ...this.layout, policies, undetermined: [], slips: "no" };
    const policy = completePolicy(best);
    const matches = (this.fitting as Fitting).samples.map((sample) => ({ sample, ...matchPolicy(policy, sample) }));
    const slips = matches.filter(({ credit, rest }) => credit === "slip" || rest === "slip").length;
    const nearMisses = matches.filter(({ credit, rest, expected, sample: { observed } }) =>
      credit === "miss"
        ? Math.abs(expected.credit - observed.credit) === 1
        : rest === "miss" && Math.abs(expected.charge - observed.charge) === 1,
    ).length;
    return {
      ...this.layout,
      policies,
      undetermined: this.isSettled ? [] : this.undetermined(best, policies),
      slips: nearMisses * 2 > slips ? "no" : slips > 0 ? "seen" : "possible",
    };
  }

  private async probe(mayAsk: boolean): Promise<void> {
    const fitting = this.fitting as Fitting;
    const { settings } = this.inquiry.standard;
    const { paid, role } = this.profile;
    this.isSettled = false;
    for (let left = mayAsk ? PROBES_MAX[paid ? "paid" : "free"] : 0; fitting.fits(this.fair); left--) {
      const survivors = fitting.best(paid || left <= 0 ? 0 : fitting.hasMisses ? SLACK.withMisses : SLACK.clean);
      const probes = probesFor(survivors[0] as Family, settings);
      const probe = bestProbe(
        survivors,
        probes.filter((one) => !this.asked.has(one.case.id)),
        role,
      );
      // A probe that went unanswered still leaves its question open.
      this.isSettled = !probe && !bestProbe(fitting.best(), this.unanswered, role);
      if (!probe || left <= 0 || !this.inquiry.caller) return;
      const [reading] = await this.ask([probe]);
      if (!reading) {
        this.unanswered.push(probe);
        left -= UNANSWERED_COST;
        continue;
      }
      this.fair.push(this.sampleOf(reading));
      fitting.add(this.sampleOf(reading));
    }
  }

  private undetermined(best: Family, policies: Family[]): Fit["undetermined"] {
    const { settings } = this.inquiry.standard;
    const policy = completePolicy(best);
    const probes = probesFor(best, settings);
    return dimensionNames.filter((name) => {
      const usual = valuesOf[name].filter((value) => !isUnusual(name, value) && value !== "none");
      const rivals = new Set(policies.flatMap((family) => family[name] ?? usual));
      return [...rivals].some(
        (value) =>
          value !== policy[name] && !changesNothing(policy, withValue(policy, name, value), this.profile.role, probes),
      );
    });
  }

  private async ask(probes: Probe[]): Promise<Reading[]> {
    for (const probe of probes) this.asked.add(probe.case.id);
    const scenarios = probes.map((probe) => ({ case: probe.case }));
    return this.read(await this.inquiry.ask(scenarios, { purpose: "probes", places: [this.place] }));
  }

  /** Its first legible answer to each case. */
  private read(cases: Recorded[]): Reading[] {
    return cases.flatMap(({ case: subject, observations }) => {
      const answered = observations[this.place]?.find(({ outcome }) => outcome === "answered");
      if (answered?.outcome !== "answered") return [];
      const alone = observations.map((_, place) => (place === this.place ? [{ ...answered, trace: undefined }] : []));
      return this.reader.judge({ case: subject, observations: alone }).readings[this.place] ?? [];
    });
  }

  private sampleOf(reading: Reading): Sample {
    const { terms, role, creditOnly } = reading;
    return { terms, role, creditOnly, observed: amountsIn(reading, this.layout.defers) };
  }
}
