import type { CaseSettings } from "../cases/features.js";
import { type Dimension, dimensionNames, type Policy, type Ruled, withValue } from "../policy/dimensions.js";
import type { Family } from "../policy/family.js";
import { changesNothing, closestPolicies, completePolicy, conflicts, type Fit, mostConforming } from "../policy/fit.js";
import { type LayoutDimension, layoutDimensions } from "../policy/layout.js";
import { probePool, probesFor } from "../policy/probes.js";
import type { AgentProfile } from "../world/agent.js";
import type { Unexplained } from "./cause.js";
import type { Condition } from "./finding.js";

/** What a run has learnt about one agent. */
export interface AgentAnalysis {
  fit: Fit;
  /** On some cases it leaves its policy together with another agent: a rule of the house that the model lacks. */
  houseRule: boolean;
  /** What those cases share. */
  houseRuleWhen?: Condition[][];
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
}

/** What a run has learnt from its observations and probes, apart from any ruling. Plain data, stored with the run. */
export interface Analysis {
  agents: AgentAnalysis[];
  /** The unexplained findings that can be told apart. */
  triggers: Unexplained[];
}

/** What a comparison is judged by. */
export interface Standard {
  agents: AgentProfile[];
  settings: CaseSettings;
  ruled: Ruled;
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
  /** The family that it is taken to follow, and that family made whole. */
  family: Family | undefined;
  policy: Policy | undefined;
  /** Its policy as the rulings would have it. */
  target: Policy | undefined;
  breaks: Swap[];
  /** The ruled dimensions that show in a ledger's accounts, and those that move its amounts. */
  ruledLayout: LayoutDimension[];
  ruledAmounts: Dimension[];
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
}

function agentLens(profile: AgentProfile, analysis: AgentAnalysis, standard: Standard): AgentLens {
  const ruled = standard.ruled[profile.role];
  const [family] = mostConforming(analysis.fit.policies, ruled);
  const ruledLayout = layoutDimensions.filter((dimension) => ruled[dimension] !== undefined);
  const ruledAmounts = dimensionNames.filter(
    (name) => ruled[name] && (name === "settlement" || !ruledLayout.some((other) => other === name)),
  );
  const lens = { ...analysis, profile, ruled, family, ruledLayout, ruledAmounts };
  if (!family) return { ...lens, policy: undefined, target: undefined, breaks: [] };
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
  return { ...lens, policy, target, breaks: breaks.length > 0 && changes(policy, target) ? breaks : [] };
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
  const bridge =
    ruled.length > 0 ? ruled.reduce((policy, name) => withValue(policy, name, other[name]), one) : undefined;
  return { places, policies: [one, other], questions, bridge, layouts };
}

export function buildLens(analysis: Analysis, standard: Standard): Lens {
  const agents = standard.agents.map((profile, place) =>
    agentLens(profile, analysis.agents[place] as AgentAnalysis, standard),
  );
  const pairs = agents.flatMap((_, second) =>
    agents.slice(0, second).map((_, first) => pairLens([first, second], agents, standard.settings)),
  );
  return { agents, pairs, triggers: analysis.triggers, ignoreFields: standard.ignoreFields, compare: standard.compare };
}
