import { isGenerated, namesCustomer } from "../cases/anonymous.js";
import { isCaseOf } from "../cases/features/index.js";
import type { Unexplained } from "../checks/cause.js";
import type { Standard } from "../checks/lens.js";
import { anonymousRuling, mayReplay } from "../rulings/anonymous.js";
import type { Known, KnownFinding } from "../rulings/knowledge.js";
import type { Rulebook } from "../rulings/rulebook.js";
import type { Recognition } from "../rulings/ruling.js";
import type { Recorded, Scenario } from "../world/observation.js";
import { type HeldCase, heldCases } from "./held-cases.js";
import type { Inquiry } from "./inquiry.js";
import type { RunOutline } from "./sources.js";

/** What the agents made of the cases that every run replays first. */
export interface Regression {
  /** The examples of the rulings that stand. */
  ruled: Recorded[];
  held: HeldCase[];
  /** The earlier findings that this run can test, with the answers to those of their cases that were asked. */
  findings: (KnownFinding & { replayed: Recorded[] })[];
  all: Recorded[];
}

export const scenarioKey = (scenario: Scenario) => JSON.stringify([scenario.case, scenario.schedule]);

/** `recorded` are the answers that a shard got, for a run that is judged where the agents can't be called. */
export async function replayRegression(
  inquiry: Inquiry,
  plan: RunOutline,
  known: Known,
  recorded: Recorded[] = [],
): Promise<Regression> {
  // A feature that has been turned off is one that the agents need not know, and a run of generated cases names no customer.
  const mayBeAsked = ({ case: subject }: Scenario) =>
    isCaseOf(plan.settings, subject) && (plan.casesFile !== undefined || !namesCustomer(subject));
  const held = heldCases(known.live).filter(({ ruling, scenario }) => ruling.kind === "pin" || mayBeAsked(scenario));
  const examples = known.live
    .flatMap((ruling) => (ruling.kind !== "pin" && anonymousRuling(ruling).example) || [])
    // A decision covers other comparisons too, whose paid agents were never given these customers' figures.
    .filter((example) => mayBeAsked(example) && (isGenerated(example.case) || !inquiry.isPaid()));
  const findings = known.earlier
    .filter(
      ({ finding, passed }) =>
        finding.status !== "retired" && finding.property !== "pinned-case" && !(passed && inquiry.isPaid()),
    )
    .map((row) => ({
      ...row,
      scenarios: row.scenarios.filter((one) => mayBeAsked(one) && mayReplay(one, plan.agents)),
    }))
    .filter(({ finding, scenarios }) => finding.example && scenarios.length > 0);

  const wanted = [
    ...held.map(({ scenario }) => scenario),
    ...examples,
    ...findings.flatMap(({ scenarios }) => scenarios),
  ];
  const distinct = [...new Map(wanted.map((scenario) => [scenarioKey(scenario), scenario])).values()];
  const all = inquiry.caller ? await inquiry.ask(distinct, { purpose: "regression" }) : recorded;
  const answers = new Map(all.map((one) => [scenarioKey(one), one]));
  const answersTo = (scenarios: Scenario[]) =>
    scenarios.flatMap((scenario) => answers.get(scenarioKey(scenario)) ?? []);
  return {
    ruled: answersTo(examples),
    held: held.map((one) => ({ ...one, recorded: answers.get(scenarioKey(one.scenario)) })),
    findings: findings.map((row) => ({ ...row, replayed: answersTo(row.scenarios) })),
    all,
  };
}

export function causeOf(
  { agents }: Pick<RunOutline, "agents">,
  { agent: name, subject, conditions }: Partial<Recognition>,
): Unexplained[] {
  const agent = name === undefined ? undefined : agents.findIndex((profile) => profile.name === name);
  return subject && conditions && agent !== -1 ? [{ kind: "unexplained", agent, subject, conditions }] : [];
}

/** The triggers by which earlier findings, those that were ruled on and a baseline's are recognised again. */
export function knownTriggers(plan: Pick<RunOutline, "agents" | "baseline">, known: Known): Unexplained[] {
  const earlier: Partial<Recognition>[] = [
    ...known.live.flatMap((ruling) => ("recognisedBy" in ruling && ruling.recognisedBy) || []),
    ...(plan.baseline ?? []),
    // A finding that still stands comes before one that only used to, whose trigger may overlap it.
    ...known.earlier.toSorted((a, b) => Number(a.passed) - Number(b.passed)).map(({ finding }) => finding),
  ];
  const triggers = earlier.flatMap((one) => causeOf(plan, one)).filter(({ conditions }) => conditions.length > 0);
  return [...new Map(triggers.map((trigger) => [JSON.stringify(trigger), trigger])).values()];
}

export function ruledBehaviours(plan: Pick<RunOutline, "agents">, { live }: Rulebook): Standard["behaviours"] {
  return live.flatMap((ruling) =>
    ruling.kind === "behaviour"
      ? causeOf(plan, ruling.recognisedBy).map((cause) => ({ cause, intended: ruling.intended }))
      : [],
  );
}
