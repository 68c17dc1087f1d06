import { isDeepStrictEqual } from "node:util";
import type { CaseSettings } from "../cases/features/index.js";
import {
  chargeDimensions,
  type Dimension,
  defaultPolicy,
  type Policy,
  ruledFor,
  withValue,
} from "../policy/dimensions.js";
import { type Edit, sameEdit, selectionsOf } from "../policy/edits/edit.js";
import type { Family } from "../policy/family.js";
import { changesNothing, closestPolicies, completePolicy, conflicts, mostConforming } from "../policy/fit.js";
import { type Layout, type LayoutDimension, layoutDimensions, ruledOnAmounts } from "../policy/layout.js";
import { probePool, probesFor } from "../policy/probes.js";
import type { AgentProfile } from "../world/agent.js";
import type { Keeping } from "../world/holdings.js";
import type { AgentAnalysis, Analysis, Criteria } from "./analysis.js";
import { type CatchAll, catchAllsOf } from "./catch-alls.js";
import { causeKey } from "./cause.js";
import type { Condition } from "./finding.js";

/** A dimension on which two policies differ. */
export interface Difference {
  dimension: Dimension;
  /** Each of the two, with the other's answer to this dimension alone. */
  policies: [Policy, Policy];
}

/** An edit that is ruled to be intended, and where. */
export interface HouseRule {
  edit: Edit;
  conditions: Condition[];
  rulingId: string;
  /** It is required wherever its conditions hold. */
  isExact: boolean;
  /** It was ruled of all the agents, on cases that can be told, so it is required of each wherever another makes it. */
  isShared: boolean;
}

export interface ExpectedOfAgent extends AgentAnalysis {
  place: number;
  profile: AgentProfile;
  ruled: Partial<Policy>;
  /** Only the net of its answers counts. */
  isNetAlone: boolean;
  keeping: Keeping | undefined;
  /** The family that it is taken to follow, and that family made whole. Absent if it follows none. */
  family?: Family;
  policy?: Policy;
  /** Its policy as the rulings would have it. */
  target?: Policy;
  /** What its answers are measured by: its policy or, lacking one, the likeliest that the rulings allow. */
  yardstick?: Policy;
  /** Nothing that any agent did bears the yardstick out. */
  yardstickIsGuess?: boolean;
  /** Every selection of its edits. */
  selections: Edit[][];
  /** For each of its edits that all the other agents make too, the form that it has in their shared finding. */
  commonEdits: (Edit | undefined)[];
  houseRules: HouseRule[];
  /** Where its policy differs from its target. */
  breaks: Difference[];
  /** The ruled dimensions that show in a ledger's accounts, and those that move its amounts. */
  ruledLayout: LayoutDimension[];
  ruledAmounts: Dimension[];
  /** The accounts that most of its ledgers use, where no ruling says. */
  usualLayout: Layout;
}

export interface ExpectedOfPair {
  places: [number, number];
  /** Differ only on the questions, and on what is ruled. */
  policies?: [Policy, Policy];
  questions: Difference[];
  /** The first policy with the second's answers wherever rulings have the say. Absent if they have none. */
  afterRulings?: Policy;
  /** The layout dimensions on which the two usually differ. */
  layouts: { dimension: LayoutDimension; ruled: boolean }[];
}

/** All that is needed to judge a case in about a microsecond. Plain data, so that workers can be sent it. */
export interface Expectations extends Omit<Analysis, "agents">, Pick<Criteria, "ignoreFields" | "compare"> {
  agents: ExpectedOfAgent[];
  pairs: ExpectedOfPair[];
  /** The keys of the causes that are ruled to be intended. */
  intended: string[];
  catchAlls: CatchAll[];
  /** Agreeing is no longer enough: what the agents share must be allowed too. */
  holdsShared: boolean;
}

const differenceOf = (one: Policy, other: Policy, dimension: Dimension): Difference => ({
  dimension,
  policies: [withValue(one, dimension, other[dimension]), withValue(other, dimension, one[dimension])],
});

/** A cancellation has no charge, so an edit of its credit is also that edit of both lines. */
function commonForm(edit: Edit, all: AgentAnalysis[], profiles: AgentProfile[]): Edit | undefined {
  const forms = all.map(
    ({ fit: { edits = [] } }) =>
      edits.find((one) => sameEdit(one, edit)) ?? edits.find((one) => sameEdit({ ...one, line: edit.line }, edit)),
  );
  const common = forms.find((_, place) => profiles[place]?.role === "proration") ?? forms[0];
  const isCommon = (form: Edit | undefined, place: number) =>
    form && (profiles[place]?.role === "proration" ? sameEdit(form, common) : common?.line !== "charge");
  return all.length > 1 && forms.every(isCommon) ? common : undefined;
}

function expectedOfAgent(all: AgentAnalysis[], place: number, criteria: Criteria): ExpectedOfAgent {
  const analysis = all[place] as AgentAnalysis;
  const { fit, writes = [] } = analysis;
  const profile = criteria.agents[place] as AgentProfile;
  const ruled = ruledFor(criteria.ruled, profile.role);
  const owes = criteria.owed?.[place] ?? [];
  const unfitted = {
    ...analysis,
    place,
    profile,
    ruled,
    isNetAlone: criteria.compare === "net",
    keeping: profile.listsKept || writes.length + owes.length === 0 ? undefined : { writes, owes },
    selections: selectionsOf(fit.edits ?? []),
    commonEdits: (fit.edits ?? []).map((edit) => commonForm(edit, all, criteria.agents)),
    houseRules: (criteria.behaviours ?? []).flatMap(
      ({ cause: { agent, edit, conditions }, rulingId, intended, isUnfailing: isExact = false }) =>
        edit && intended && (agent ?? place) === place
          ? { edit, conditions, rulingId, isExact, isShared: agent === undefined && (isExact || conditions.length > 0) }
          : [],
    ),
    breaks: [],
    ruledLayout: layoutDimensions.filter((dimension) => ruled[dimension] !== undefined),
    ruledAmounts: ruledOnAmounts(ruled),
    usualLayout: Object.fromEntries(layoutDimensions.map((name) => [name, ruled[name] ? undefined : fit.layout[name]])),
  };
  // Its policies give the same only with its edits. Under the one nearest to its peers', those account for most.
  const theirs = fit.edits?.length ? all.flatMap((peer) => (peer !== analysis && peer.fit.policies[0]) || []) : [];
  const families = mostConforming(fit, ruled);
  const apart = families.map((one) => theirs.flatMap((other) => conflicts(one, other)).length);
  const family = families[apart.indexOf(Math.min(...apart))];
  if (!family) return unfitted;
  const policy = completePolicy(family, fit.layout, ruled);
  const target = completePolicy(ruled, policy);
  const broken = conflicts(policy, target);
  const outlook = { role: profile.role, shows: fit.shows };
  const matters =
    broken.length > 0 &&
    (analysis.past || !changesNothing(policy, target, outlook, probesFor(policy, criteria.settings)));
  const breaks = matters ? broken.map((dimension) => differenceOf(policy, target, dimension)) : [];
  return { ...unfitted, family, policy, target, yardstick: policy, breaks };
}

/** An agent that follows no known policy is measured by a peer's, or by the one that some agent's charges follow. */
function withYardstick(agent: ExpectedOfAgent, all: ExpectedOfAgent[]): ExpectedOfAgent {
  if (agent.policy) return agent;
  const peers = [...all.filter(({ profile }) => profile.role === agent.profile.role), ...all];
  const borrowed = peers.find(({ policy }) => policy)?.policy ?? peers.find(({ fit }) => fit.ofCharges)?.fit.ofCharges;
  const yardstick = completePolicy(agent.ruled, agent.fit.layout, borrowed ?? {});
  return { ...agent, yardstick, yardstickIsGuess: !borrowed };
}

/** An agent with no charge would otherwise agree with whatever its peer charges, and nobody would be asked. */
function withChargeAnswers(policy: Policy, { profile }: ExpectedOfAgent, peer: ExpectedOfAgent): Policy {
  if (profile.role !== "cancellation" || peer.profile.role === "cancellation") return policy;
  return [...chargeDimensions].reduce(
    (rest, name) => withValue(rest, name, (peer.ruled[name] && peer.policy?.[name]) ?? defaultPolicy[name]),
    policy,
  );
}

function expectedOfPair(first: ExpectedOfAgent, second: ExpectedOfAgent, settings: CaseSettings): ExpectedOfPair {
  const places: [number, number] = [first.place, second.place];
  const isRuled = (dimension: Dimension) =>
    first.ruled[dimension] !== undefined && second.ruled[dimension] !== undefined;
  const layouts = (conflicts(first.fit.layout, second.fit.layout) as LayoutDimension[]).map((dimension) => ({
    dimension,
    ruled: isRuled(dimension),
  }));
  if (!first.policy || !second.policy) return { places, questions: [], layouts };

  const families = (agent: ExpectedOfAgent) => mostConforming(agent.fit, agent.ruled);
  const outlook = ({ profile: { role }, fit: { shows } }: ExpectedOfAgent) => ({ role, shows });
  const closest = closestPolicies([families(first), families(second)], [outlook(first), outlook(second)], () =>
    probePool(settings),
  );
  const [one, other] = [withChargeAnswers(closest[0], first, second), withChargeAnswers(closest[1], second, first)];
  const movesMoney = (name: Dimension) => name !== "settlement" || one[name] === "none" || other[name] === "none";
  const differing = conflicts(one, other).filter(movesMoney);
  const questions = differing.filter((name) => !isRuled(name)).map((name) => differenceOf(one, other, name));
  const ruled = differing.filter(isRuled);
  // One answer to these gives a cancellation another credit than a change to a paid plan.
  const setsRolesApart = isRuled("timing") || isRuled("excessCredit");
  const afterRulings =
    ruled.length > 0 || setsRolesApart
      ? ruled.reduce((policy, name) => withValue(policy, name, other[name]), one)
      : undefined;
  return { places, policies: [one, other], questions, afterRulings, layouts };
}

export function expectationsOf(analysis: Analysis, criteria: Criteria): Expectations {
  const { settings, ignoreFields, compare, behaviours = [] } = criteria;
  const fitted = analysis.agents.map((_, place) => expectedOfAgent(analysis.agents, place, criteria));
  const agents = analysis.blank ? fitted : fitted.map((agent) => withYardstick(agent, fitted));
  // One object for one policy, so that a life is walked through it once.
  for (const agent of agents.filter(({ yardstick }) => yardstick))
    agent.yardstick = agents.find(({ yardstick }) => isDeepStrictEqual(yardstick, agent.yardstick))?.yardstick;
  const pairs = agents.flatMap((second) =>
    agents.slice(0, second.place).map((first) => expectedOfPair(first, second, settings)),
  );
  const intended = behaviours.flatMap(({ cause, intended }) => (intended ? causeKey(cause) : []));
  const holdsShared = agents.some(({ ruledAmounts }) => ruledAmounts.length > 0) || intended.length < behaviours.length;
  return {
    ...analysis,
    agents,
    pairs,
    catchAlls: catchAllsOf(criteria, agents),
    intended,
    holdsShared,
    ignoreFields,
    compare,
  };
}
