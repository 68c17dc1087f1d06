import type { CaseSettings } from "../cases/features/index.js";
import { type Dimension, type Policy, type Ruled, withValue } from "../policy/dimensions.js";
import type { Family } from "../policy/family.js";
import { changesNothing, closestPolicies, completePolicy, conflicts, type Fit, mostConforming } from "../policy/fit.js";
import { type Layout, type LayoutDimension, layoutDimensions, ruledOnAmounts } from "../policy/layout.js";
import { probePool, probesFor } from "../policy/probes.js";
import type { AgentProfile } from "../world/agent.js";
import type { Keeping, KeptPart } from "../world/holdings.js";
import type { Clamp } from "./alike.js";
import { causeKey, type Unexplained } from "./cause.js";

/** What a run has learnt about one agent. */
export interface AgentAnalysis {
  fit: Fit;
  /** On some cases it leaves its policy together with another agent: a rule of the house that the model lacks. */
  houseRule: boolean;
  /** The one other answer that gives nearly all of those cases, if there is one. */
  exception?: { dimension: Dimension; value: string };
  /** Where its charge leaves the policy, its credit for the same plan would too. */
  mirrorsCharges: boolean;
  /** Most of its amounts aren't whole minor units, so those that happen to be can't be taken at their word. */
  mostlyFractions: boolean;
  /** Asked again, it changed an answer. */
  unstable: boolean;
  /** Its timeouts are then an outage, not a fault of particular cases. */
  mostlyTimesOut: boolean;
  /** It wrote these on some case, so it must on all. */
  writes?: KeptPart[];
}

/** What a run has learnt from its observations and probes, apart from any ruling. Plain data, stored with the run. */
export interface Analysis {
  agents: AgentAnalysis[];
  /** The unexplained findings that can be told apart. */
  triggers: Unexplained[];
  clamps?: Clamp[];
  /** The names of the entries' fields come and go with the case, but for these. */
  fleetingFields?: { but: string[] };
  /** No agent has been fitted yet, so they can only be compared with each other. */
  blank?: boolean;
}

/** What a comparison is judged by. */
export interface Standard {
  agents: AgentProfile[];
  settings: CaseSettings;
  ruled: Ruled;
  /** The departures that a reviewer has ruled on. */
  behaviours?: { cause: Unexplained; intended: boolean }[];
  /** By agent, the parts that an earlier finding is about. */
  owed?: KeptPart[][];
  ignoreFields: string[];
  compare: "ledger" | "net";
}

/** The two policies on either side of one dimension. Where they give different amounts, the dimension is a cause. */
export interface Swap {
  dimension: Dimension;
  /** For a question, each agent's policy with the other's answer. For a ruling, the agent's with the ruled answer, and the ruled with the agent's. */
  policies: [Policy, Policy];
}

export interface AgentLens extends AgentAnalysis {
  profile: AgentProfile;
  ruled: Partial<Policy>;
  keeping?: Keeping | undefined;
  /** The family that it is taken to follow, and that family made whole. */
  family: Family | undefined;
  policy: Policy | undefined;
  /** Its policy as the rulings would have it. */
  target: Policy | undefined;
  /** What its answers are measured by: its policy or, lacking one, the likeliest that the rulings allow. */
  yardstick: Policy | undefined;
  /** Nothing that any agent did bears the yardstick out. */
  yardstickIsGuess: boolean;
  breaks: Swap[];
  /** The ruled dimensions that show in a ledger's accounts, and those that move its amounts. */
  ruledLayout: LayoutDimension[];
  ruledAmounts: Dimension[];
  /** The accounts that most of its ledgers use, where no ruling says. */
  usualLayout: Layout;
}

export interface PairLens {
  places: [number, number];
  /** Differ only on the questions, and on what is ruled. */
  policies: [Policy, Policy] | undefined;
  questions: Swap[];
  /** The first policy with the second's answers wherever rulings have the say. Absent if they have none. */
  bridge: Policy | undefined;
  /** The layout dimensions on which the two usually differ. */
  layouts: { dimension: LayoutDimension; ruled: boolean }[];
}

/** All that is needed to judge a case in about a microsecond. Plain data, so that workers can be sent it. */
export interface Lens extends Pick<Standard, "ignoreFields" | "compare"> {
  agents: AgentLens[];
  pairs: PairLens[];
  triggers: Unexplained[];
  clamps: Clamp[];
  fleetingFields: Analysis["fleetingFields"];
  /** The keys of the causes that are ruled to be intended. */
  intended: string[];
  /** Agreeing is no longer enough: what the agents share must be allowed too. */
  holdsShared: boolean;
}

function agentLens(profile: AgentProfile, analysis: AgentAnalysis, standard: Standard): AgentLens {
  const ruled = standard.ruled[profile.role];
  const [family] = mostConforming(analysis.fit.policies, ruled);
  const ruledLayout = layoutDimensions.filter((dimension) => ruled[dimension] !== undefined);
  const ruledAmounts = ruledOnAmounts(ruled);
  const usualLayout = Object.fromEntries(
    layoutDimensions.map((name) => [name, ruled[name] ? undefined : analysis.fit.layout[name]]),
  );
  const lens = { ...analysis, profile, ruled, family, ruledLayout, ruledAmounts, usualLayout, yardstickIsGuess: false };
  if (!family) return { ...lens, policy: undefined, target: undefined, yardstick: undefined, breaks: [] };
  const policy = completePolicy(family, analysis.fit.layout, ruled);
  const target = completePolicy(ruled, policy);
  const changes = (one: Policy, other: Policy) => {
    const probes = probesFor(one, standard.settings);
    return !changesNothing(one, other, profile.role, probes);
  };
  const breaks = conflicts(policy, target).map(
    (dimension): Swap => ({
      dimension,
      policies: [withValue(policy, dimension, target[dimension]), withValue(target, dimension, policy[dimension])],
    }),
  );
  return {
    ...lens,
    policy,
    target,
    yardstick: policy,
    breaks: breaks.length > 0 && changes(policy, target) ? breaks : [],
  };
}

/** An agent that follows no known policy is measured by a peer's, or by the one that some agent's charges follow. */
function withYardstick(agent: AgentLens, all: AgentLens[]): AgentLens {
  if (agent.policy) return agent;
  const peers = [...all.filter(({ profile }) => profile.role === agent.profile.role), ...all];
  const borrowed = peers.find(({ policy }) => policy)?.policy ?? peers.find(({ fit }) => fit.ofCharges)?.fit.ofCharges;
  const yardstick = completePolicy(agent.ruled, agent.fit.layout, borrowed ?? {});
  return { ...agent, yardstick, yardstickIsGuess: !borrowed };
}

function pairLens(places: [number, number], agents: AgentLens[], settings: CaseSettings): PairLens {
  const [first, second] = places.map((place) => agents[place]) as [AgentLens, AgentLens];
  const isRuled = (dimension: Dimension) =>
    first.ruled[dimension] !== undefined && second.ruled[dimension] !== undefined;
  const layouts = (conflicts(first.fit.layout, second.fit.layout) as LayoutDimension[]).map((dimension) => ({
    dimension,
    ruled: isRuled(dimension),
  }));
  if (!first.policy || !second.policy)
    return { places, policies: undefined, questions: [], bridge: undefined, layouts };

  const families = (agent: AgentLens) => mostConforming(agent.fit.policies, agent.ruled);
  const roles = [first.profile.role, second.profile.role] as const;
  const [one, other] = closestPolicies([families(first), families(second)], [...roles], () => probePool(settings));
  const movesMoney = (name: Dimension) => name !== "settlement" || one[name] === "none" || other[name] === "none";
  const differing = conflicts(one, other).filter(movesMoney);
  const questions = differing
    .filter((dimension) => !isRuled(dimension))
    .map(
      (dimension): Swap => ({
        dimension,
        policies: [withValue(one, dimension, other[dimension]), withValue(other, dimension, one[dimension])],
      }),
    );
  const ruled = differing.filter(isRuled);
  // One answer to these gives a cancellation another credit than a change to a paid plan.
  const setsRolesApart = isRuled("timing") || isRuled("excessCredit");
  const bridge =
    ruled.length > 0 || setsRolesApart
      ? ruled.reduce((policy, name) => withValue(policy, name, other[name]), one)
      : undefined;
  return { places, policies: [one, other], questions, bridge, layouts };
}

function keepingOf({ agents, owed }: Standard, { writes = [] }: AgentAnalysis, place: number): Keeping | undefined {
  const owes = owed?.[place] ?? [];
  return agents[place]?.listsKept || writes.length + owes.length === 0 ? undefined : { writes, owes };
}

export function buildLens(analysis: Analysis, standard: Standard): Lens {
  const fitted = standard.agents.map((profile, place): AgentLens => {
    const learnt = analysis.agents[place] as AgentAnalysis;
    return { ...agentLens(profile, learnt, standard), keeping: keepingOf(standard, learnt, place) };
  });
  const agents = analysis.blank ? fitted : fitted.map((agent) => withYardstick(agent, fitted));
  const pairs = agents.flatMap((_, second) =>
    agents.slice(0, second).map((_, first) => pairLens([first, second], agents, standard.settings)),
  );
  const { triggers, clamps = [], fleetingFields } = analysis;
  const { ignoreFields, compare, behaviours = [] } = standard;
  const intended = behaviours.flatMap(({ cause, intended }) => (intended ? causeKey(cause) : []));
  const holdsShared = agents.some(({ ruledAmounts }) => ruledAmounts.length > 0) || intended.length < behaviours.length;
  return { agents, pairs, triggers, clamps, fleetingFields, intended, holdsShared, ignoreFields, compare };
}
