import type { Criteria } from "../checks/analysis.js";
import { type Dimension, dimensionNames, isUnusual, ruledFor, valuesOf, withValue } from "../policy/dimensions.js";
import { anyPolicy, type Family } from "../policy/family.js";
import { changesNothing, completePolicy, type Fit } from "../policy/fit.js";
import type { Fitting } from "../policy/fitting.js";
import { samplesOver } from "../policy/life/match.js";
import { isNet, leadOf, type Match, matchPolicy, type Sample } from "../policy/match.js";
import { isExactInFloats, type Probe, probesFor } from "../policy/probes.js";
import { creditsAlike, type Way } from "../policy/signed-rounding.js";
import { unsupportedIn } from "../policy/support.js";
import { halfWays, waysBeaten } from "../policy/ties.js";
import type { AgentProfile } from "../world/agent.js";
import type { Hypothesis } from "./as-if/hypothesis.js";
import { type Complication, hiddenWithout } from "./plain-samples.js";

/** The search for one agent's policy, so far. */
export interface PolicySearch {
  place: number;
  agent: AgentProfile;
  usual: Pick<Fit, "layout" | "defers" | "shows">;
  /** The edits that the agent makes, with the policy under which they were found. */
  hypothesis?: Hypothesis | undefined;
  /** Whether a vendor saw it leave anything for the end of the period. Undefined with no vendor. */
  waits?: boolean | undefined;
  fitting: Fitting;
  /** The samples that this run didn't pick for being wrong. */
  fair: Sample[];
  /** It keeps to a policy only on cases that have none of these, so no others count as fair. */
  leftOut?: Complication[] | undefined;
  /** The ids of the probes that were asked. */
  asked: string[];
  unanswered: Probe[];
  /** How many answers were off the policy when edits were last looked for. */
  offAtSearch?: number;
  /** Dimensions on which many of its answers speak against the rare value that fits best. */
  contested?: Dimension[];
  /** No probe is left that would tell the best policies apart. */
  isSettled?: boolean;
  /** Its answers to exact halves, which are too alike to be weighed with the rest, and the ways that they rule out. */
  halves?: { samples: Sample[]; ruledOut: Way[]; isComplete: boolean };
}

const isSlip = ({ credit, rest }: Match) => credit === "slip" || rest === "slip";

function matchesOf({ fitting }: PolicySearch, family: Family): (Match & { sample: Sample })[] {
  const policy = completePolicy(family);
  return fitting.samples
    .flatMap((one) => samplesOver(policy, one))
    .map((sample) => ({ sample, ...matchPolicy(policy, sample) }));
}

/** The other ways of rounding a half that are not clearly worse than this policy's. */
function rivalWays({ fair, halves, agent }: PolicySearch, family: Family): Way[] {
  if (!family.rounding || !halfWays.includes(family.rounding)) return [];
  const policy = completePolicy(family);
  const unpicked = fair.flatMap((sample) => (sample.isPicked ? [] : samplesOver(policy, sample)));
  const beaten = waysBeaten(policy, [...unpicked, ...(halves?.samples ?? [])]).get(family.rounding) ?? [];
  const ways = agent.role === "cancellation" ? halfWays.filter((way) => !creditsAlike(way, policy.rounding)) : halfWays;
  return ways.filter((way) => ![family.rounding, ...beaten, ...(halves?.ruledOut ?? [])].includes(way));
}

/** The run's own ties can't be trusted to show how an agent that slips rounds: some are made to trip it. */
export function doubtsRounding(search: PolicySearch, best: Family, { ruled }: Criteria): boolean {
  if (search.halves || !best.rounding || !halfWays.includes(best.rounding)) return false;
  if (matchesOf(search, best).some(isSlip)) return true;
  const { paid, role } = search.agent;
  return rivalWays(search, best).some((way) => !paid || way === ruledFor(ruled, role).rounding);
}

/** Misses by one unit that no tie accounts for. A waiver, a floor or a cap is that close on the amount next to it. */
function nearMissesIn(matches: ReturnType<typeof matchesOf>): number {
  const misses = matches.flatMap(({ credit, rest, expected, sample: { observed, shows } }) => {
    if (isNet(shows)) {
      const given = leadOf(observed, shows);
      return credit === "miss" ? { given, gap: Math.abs(leadOf(expected, shows) - given) } : [];
    }
    const amount = credit === "miss" ? "credit" : rest === "miss" && "charge";
    return amount ? { given: observed[amount], gap: Math.abs(expected[amount] - observed[amount]) } : [];
  });
  const clamps = new Set([0, ...misses.filter(({ gap }) => gap > 1).map(({ given }) => given)]);
  return misses.filter(({ given, gap }) => gap === 1 && !clamps.has(given)).length;
}

function slipsWhereFloatsCannot({ halves }: PolicySearch, family: Family): boolean {
  const policy = completePolicy(family);
  const sure = halves?.samples.filter((sample) => isExactInFloats(policy, sample)) ?? [];
  // The best way may itself be in doubt, so it takes a slip under each.
  const slipsUnder = (rounding: Way) => sure.some((sample) => isSlip(matchPolicy({ ...policy, rounding }, sample)));
  return sure.length > 0 && halfWays.every(slipsUnder);
}

function undetermined(
  { agent: { role }, usual: { shows } }: PolicySearch,
  policies: Family[],
  { settings }: Criteria,
): Fit["undetermined"] {
  const [best = {}] = policies;
  const policy = completePolicy(best);
  const probes = probesFor(best, settings);
  return dimensionNames.filter((name) => {
    const usual = valuesOf[name].filter((value) => !isUnusual(name, value) && value !== "none");
    const rivals = new Set(policies.flatMap((family) => family[name] ?? usual));
    return [...rivals].some(
      (value) =>
        value !== policy[name] && !changesNothing(policy, withValue(policy, name, value), { role, shows }, probes),
    );
  });
}

/** Waiting, giving no credit and forfeiting it can all give the same amounts. A vendor tells the first from the others. */
function asSeenAtVendor({ waits, agent }: PolicySearch, families: Family[]): Family[] {
  if (!waits) return families;
  if (agent.role === "cancellation" && families[0]?.settlement === "none")
    return [{ ...anyPolicy, timing: "period-end" }];
  const waiting = families.filter(({ timing = "now" }) => timing !== "now");
  return waiting.length > 0 ? waiting : families;
}

export function fitOf(search: PolicySearch, criteria: Criteria): Fit {
  const { fitting, usual } = search;
  const found = fitting.fits(search.fair) ? asSeenAtVendor(search, fitting.best()) : [];
  const [best] = found;
  if (!best) return { ...usual, policies: [], undetermined: [], slips: "no" };
  const matches = matchesOf(search, best);
  const slips = matches.filter(isSlip).length;
  const nearMisses = nearMissesIn(matches);
  // An agent that slips may as well round in any way that its ties don't speak against.
  const ways = slips > nearMisses * 2 ? rivalWays(search, best) : [];
  // A cancellation's net is always nothing under a floor too, which would take every way of prorating to find.
  const mayBeFloored = isNet(usual.shows) && search.agent.role === "cancellation" && best.settlement === "none";
  const floored: Family[] =
    mayBeFloored && search.waits === undefined ? [{ ...best, settlement: "balance", excessCredit: "forfeited" }] : [];
  const rivals = ways.flatMap((rounding) => found.map((family) => ({ ...family, rounding })));
  const policies = [...found, ...floored, ...rivals];
  // An edit can hide a dimension on every probe, and each answer is still held to the ruled value.
  const isMasked = search.hypothesis && search.asked.length > 0 && search.unanswered.length === 0;
  const unasked: Fit["undetermined"] = ways.length > 0 && !search.halves?.isComplete ? ["rounding"] : [];
  // What only the cases that were left out would settle is open, however many of the others were asked.
  const isWhole = !search.leftOut?.length || !!search.hypothesis;
  const open = isWhole && (search.isSettled || isMasked) ? unasked : undetermined(search, policies, criteria);
  const ruled = ruledFor(criteria.ruled, search.agent.role);
  const unsupported = criteria.settings.lives
    ? []
    : unsupportedIn(best, fitting.samples).filter((name) => ruled[name] === undefined);
  return {
    ...usual,
    policies,
    edits: search.hypothesis?.edits,
    undetermined: [
      ...new Set([...open, ...(search.contested ?? []), ...hiddenWithout(search.leftOut), ...unsupported]),
    ],
    slips: nearMisses * 2 > slips || slipsWhereFloatsCannot(search, best) ? "no" : slips > 0 ? "seen" : "possible",
  };
}
