import { sortedJson } from "../../base/values.js";
import { isGenerated, namesCustomer } from "../../cases/anonymous.js";
import { withDerived } from "../../cases/derive.js";
import { isCaseOf } from "../../cases/features/index.js";
import { anonymousRuling, mayReplay } from "../../rulings/anonymous.js";
import type { Known, KnownFinding } from "../../rulings/known.js";
import { suits } from "../../rulings/pins.js";
import type { Recorded, Scenario } from "../../world/observation.js";
import type { Asker, RunOutline } from "../sources.js";
import { type HeldCase, heldCases } from "./held-cases.js";

/** What the agents made of the cases that every run replays first. */
export interface Regression {
  /** The examples of the rulings that stand. */
  ruled: Recorded[];
  held: HeldCase[];
  /** The earlier findings that this run can test, with the answers to those of their cases that were asked. */
  findings: (KnownFinding & { replayed: Recorded[] })[];
  all: Recorded[];
}

/** Reading a case from a file may reorder its fields. */
export const scenarioKey = (scenario: Scenario) => sortedJson([scenario.case, scenario.schedule]);

/** `recorded` are the answers that a shard got, for a run that is judged where the agents can't be called. */
export async function replayRegression(
  asker: Asker | undefined,
  plan: RunOutline,
  known: Known,
  recorded: Recorded[] = [],
): Promise<Regression> {
  const isPaid = plan.agents.some(({ paid }) => paid);
  // A feature that has been turned off is one that the agents need not know, and a run of generated cases names no customer.
  const mayBeAsked = ({ case: subject }: Scenario) =>
    isCaseOf(plan.settings, subject) && (plan.casesFile !== undefined || !namesCustomer(subject));
  const held = heldCases(known.live).filter(({ ruling, scenario }) =>
    ruling.kind === "pin" ? suits(plan.settings, scenario.case) : mayBeAsked(scenario),
  );
  const examples = known.live
    .flatMap((ruling) => (ruling.kind !== "pin" && anonymousRuling(ruling).example) || [])
    // A decision covers other comparisons too, whose paid agents were never given these customers' figures.
    .filter((example) => mayBeAsked(example) && (isGenerated(example.case) || !isPaid));
  const findings = known.earlier
    .filter(
      ({ finding, passed }) =>
        finding.status !== "retired" && finding.property !== "pinned-case" && !(passed && isPaid),
    )
    .map((row) => ({
      ...row,
      scenarios: row.scenarios.filter((one) => mayBeAsked(one) && mayReplay(one, plan.agents)),
    }))
    .filter(({ finding, scenarios }) => finding.example && scenarios.length > 0);

  // A case may be older than a feature whose field the agents now read.
  const asAsked = (scenario: Scenario) => ({ ...scenario, case: withDerived(scenario.case, plan.settings) });
  const wanted = [
    ...held.map(({ scenario }) => scenario),
    ...examples,
    ...findings.flatMap(({ scenarios }) => scenarios),
  ].map(asAsked);
  const distinct = [...new Map(wanted.map((scenario) => [scenarioKey(scenario), scenario])).values()];
  const all = asker ? await asker.ask(distinct, { purpose: "regression" }) : recorded;
  const answers = new Map(all.map((one) => [scenarioKey(one), one]));
  const answersTo = (scenarios: Scenario[]) =>
    scenarios.flatMap((scenario) => answers.get(scenarioKey(asAsked(scenario))) ?? []);
  return {
    ruled: answersTo(examples),
    held: held.map((one) => ({ ...one, recorded: answers.get(scenarioKey(asAsked(one.scenario))) })),
    findings: findings.map((row) => ({ ...row, replayed: answersTo(row.scenarios) })),
    all,
  };
}
