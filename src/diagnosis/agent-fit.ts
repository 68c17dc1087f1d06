import type { Rounding } from "../billing/rounding.js";
import { Judge } from "../checks/judge.js";
import { buildLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { dimensionNames, isUnusual, valuesOf, withValue } from "../policy/dimensions.js";
import type { Family } from "../policy/family.js";
import { changesNothing, completePolicy, type Fit } from "../policy/fit.js";
import { Fitting } from "../policy/fitting.js";
import { amountsIn, usualLayout } from "../policy/layout.js";
import { type Match, matchPolicy, type Sample } from "../policy/match.js";
import { bestProbe, halfProbes, type Probe, probePool, probesFor } from "../policy/probes.js";
import { halfWays, waysBeaten } from "../policy/ties.js";
import type { AgentProfile } from "../world/agent.js";
import type { Recorded } from "../world/observation.js";
import { blankAnalysis, type Inquiry } from "./inquiry.js";

const PROBES_MAX = { free: 48, paid: 8 };
/** Exact halves, asked on top of those. A paid agent is asked only as many as its probes have left over. */
const HALVES_MAX = 16;
/** A probe that goes unanswered uses up several, so that an agent which is down is soon left alone. */
const UNANSWERED_COST = 7;
/** Fewer answers than this can be explained by almost anything. */
const SAMPLES_MIN = 12;
/**
 * Policies this close to the best are worth telling apart too. They differ from it by floating-point slips or, in an
 * agent with a fault, by a case or two on which the fault may have passed for another answer.
 */
const SLACK = { clean: 4, withMisses: 16 };

type Matched = Match & { sample: Sample };

const isSlip = ({ credit, rest }: Match) => credit === "slip" || rest === "slip";

/** Misses by one unit that no tie accounts for. A waiver, a floor or a cap is that close on the amount next to it. */
function nearMissesIn(matches: Matched[]): number {
  const misses = matches.flatMap(({ credit, rest, expected, sample: { observed } }) => {
    const amount = credit === "miss" ? "credit" : rest === "miss" && "charge";
    return amount ? { given: observed[amount], gap: Math.abs(expected[amount] - observed[amount]) } : [];
  });
  const clamps = new Set([0, ...misses.filter(({ gap }) => gap > 1).map(({ given }) => given)]);
  return misses.filter(({ given, gap }) => gap === 1 && !clamps.has(given)).length;
}

/** Finds the policy of one agent: fits it to the run's cases, then asks it the cases that tell the survivors apart. */
export class AgentFit {
  private readonly profile: AgentProfile;
  private readonly reader: Judge;
  private readonly asked = new Set<Probe["case"]["id"]>();
  private readonly unanswered: Probe[] = [];
  private fitting: Fitting | undefined;
  private layout: ReturnType<typeof usualLayout> = { layout: {}, defers: false };
  /** The samples that this run didn't pick for being wrong. */
  private fair: Sample[] = [];
  private isSettled = false;
  /** Its answers to exact halves, which are too alike to be weighed with the rest, and the ways that they rule out. */
  private halves: Sample[] | undefined;
  private ruledOut: Rounding[] = [];
  private hasAnsweredHalves = false;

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
    const picked = this.read(others);
    const extra = [...picked, ...(await this.ask(opening))];
    this.layout = usualLayout(readings, extra);
    this.fair = [...readings, ...extra].map((reading) => this.sampleOf(reading, picked.includes(reading)));
    this.fitting = new Fitting({ settlement: this.layout.layout.settlement }, this.fair);
    await this.probe(mayProbe);
  }

  /** Cases that the fit didn't explain may only have been the first to tell two policies apart. */
  async reconsider(unexplained: Recorded[]): Promise<void> {
    if (!this.fitting?.fits(this.fair)) return;
    for (const reading of this.read(unexplained)) this.fitting.add(this.sampleOf(reading, true));
    await this.probe(true);
  }

  result(): Fit {
    const policies = this.fitting?.fits(this.fair) ? this.fitting.best() : [];
    const [best] = policies;
    if (!best) return { ...this.layout, policies, undetermined: [], slips: "no" };
    const matches = this.matches(best);
    const slips = matches.filter(isSlip).length;
    const nearMisses = nearMissesIn(matches);
    // An agent that slips may as well round in any way that its ties don't speak against.
    const ways = slips > nearMisses * 2 ? this.rivalWays(best) : [];
    policies.push(...ways.flatMap((rounding) => policies.map((family) => ({ ...family, rounding }))));
    const unasked: Fit["undetermined"] = ways.length > 0 && !this.hasAnsweredHalves ? ["rounding"] : [];
    return {
      ...this.layout,
      policies,
      undetermined: this.isSettled ? unasked : this.undetermined(best, policies),
      slips: nearMisses * 2 > slips ? "no" : slips > 0 ? "seen" : "possible",
    };
  }

  private matches(family: Family): Matched[] {
    const policy = completePolicy(family);
    return (this.fitting as Fitting).samples.map((sample) => ({ sample, ...matchPolicy(policy, sample) }));
  }

  /** The other ways of rounding a half that are not clearly worse than this policy's. */
  private rivalWays(family: Family): Rounding[] {
    if (!family.rounding || !halfWays.includes(family.rounding)) return [];
    const samples = [...this.fair.filter(({ isPicked }) => !isPicked), ...(this.halves ?? [])];
    const beaten = waysBeaten(completePolicy(family), samples).get(family.rounding) ?? [];
    return halfWays.filter((way) => ![family.rounding, ...beaten, ...this.ruledOut].includes(way));
  }

  private async probe(mayAsk: boolean): Promise<void> {
    const { paid } = this.profile;
    const fitting = this.fitting as Fitting;
    const left = await this.tellApart(mayAsk ? PROBES_MAX[paid ? "paid" : "free"] : 0);
    const [best] = fitting.best();
    if (!mayAsk || !best || !fitting.fits(this.fair) || !this.doubtsRounding(best)) return;
    const count = paid ? left : HALVES_MAX;
    if (count <= 0 || this.unanswered.length > 0) return;
    const policy = completePolicy(best);
    const wanted = halfProbes(policy, this.inquiry.standard.settings, this.profile.role).slice(0, HALVES_MAX);
    const probes = wanted.slice(0, count);
    this.halves = (await this.ask(probes)).map((reading) => this.sampleOf(reading));
    this.hasAnsweredHalves = this.halves.length === wanted.length;
    this.ruledOut = [...waysBeaten(policy, this.halves).values()].flat();
    fitting.ruleOut(this.ruledOut);
    if (this.ruledOut.includes(policy.rounding)) await this.tellApart(paid ? left - probes.length : PROBES_MAX.free);
  }

  /** The run's own ties can't be trusted to show how an agent that slips rounds: some are made to trip it. */
  private doubtsRounding(best: Family): boolean {
    if (this.halves || !best.rounding || !halfWays.includes(best.rounding)) return false;
    if (this.matches(best).some(isSlip)) return true;
    const { paid, role } = this.profile;
    const rivals = this.rivalWays(best);
    return paid ? rivals.some((way) => way === this.inquiry.standard.ruled[role].rounding) : rivals.length > 0;
  }

  /** Returns how much of the budget is left. */
  private async tellApart(budget: number): Promise<number> {
    const fitting = this.fitting as Fitting;
    const { settings } = this.inquiry.standard;
    const { paid, role } = this.profile;
    this.isSettled = false;
    let left = budget;
    for (; fitting.fits(this.fair); left--) {
      const survivors = fitting.best(paid || left <= 0 ? 0 : fitting.hasMisses ? SLACK.withMisses : SLACK.clean);
      const probes = probesFor(survivors[0] as Family, settings);
      const probe = bestProbe(
        survivors,
        probes.filter((one) => !this.asked.has(one.case.id)),
        role,
      );
      // A probe that went unanswered still leaves its question open.
      this.isSettled = !probe && !bestProbe(fitting.best(), this.unanswered, role);
      if (!probe || left <= 0 || !this.inquiry.caller) break;
      const [reading] = await this.ask([probe]);
      if (!reading) {
        this.unanswered.push(probe);
        left -= UNANSWERED_COST;
        continue;
      }
      this.fair.push(this.sampleOf(reading));
      fitting.add(this.sampleOf(reading));
    }
    return left;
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

  private sampleOf(reading: Reading, isPicked = false): Sample {
    const { terms, role, creditOnly } = reading;
    return { terms, role, creditOnly, isPicked, observed: amountsIn(reading, this.layout.defers) };
  }
}
