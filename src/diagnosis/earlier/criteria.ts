import type { Criteria, Unpatterned } from "../../checks/analysis.js";
import type { Unexplained } from "../../checks/cause.js";
import { propertyOfPart } from "../../checks/world/kept.js";
import { ceilingOf } from "../../rulings/ceiling.js";
import type { Known } from "../../rulings/known.js";
import type { Recognition } from "../../rulings/ruling.js";
import { type KeptPart, keptParts } from "../../world/holdings.js";
import { findingId } from "../findings/describe.js";
import type { RunOutline } from "../sources.js";

type Plan = Pick<RunOutline, "comparison" | "agents" | "settings" | "baseline" | "onMain">;
type Settings = Pick<Criteria, "ignoreFields" | "compare"> & { properties: Criteria["own"] };

/** What a run's agents are held to: the configuration's settings, the rulings, and what earlier runs found. */
export function criteriaOf(plan: Plan, { ignoreFields, compare, properties }: Settings, known: Known): Criteria {
  const behaviours = known.live.flatMap((ruling) =>
    ruling.kind === "behaviour"
      ? causeOf(plan, ruling.recognisedBy).map((cause) => ({
          cause,
          intended: ruling.intended,
          rulingId: ruling.id,
          isUnfailing: ruling.isUnfailing,
        }))
      : [],
  );
  return {
    agents: plan.agents,
    settings: plan.settings,
    ruled: known.ruled,
    behaviours,
    owed: owedParts(plan, known),
    own: properties,
    knownTriggers: knownTriggers(plan, known),
    unpatterned: knownUnpatterned(plan, known),
    ignoreFields,
    compare,
  };
}

function causeOf({ agents }: Plan, { agent: name, subject, conditions, edit }: Partial<Recognition>): Unexplained[] {
  const agent = name === undefined ? undefined : agents.findIndex((profile) => profile.name === name);
  return subject && conditions && agent !== -1 ? [{ kind: "unexplained", agent, subject, conditions, edit }] : [];
}

/** The triggers by which earlier findings, those that were ruled on and a baseline's are recognised again. */
function knownTriggers(plan: Plan, known: Known): Unexplained[] {
  const earlier: Partial<Recognition>[] = [
    ...known.live.flatMap((ruling) => ("recognisedBy" in ruling && ruling.recognisedBy) || []),
    ...(plan.baseline ?? []),
    // A finding that still stands comes before one that only used to, whose trigger may overlap it.
    ...known.earlier.toSorted((a, b) => Number(a.passed) - Number(b.passed)).map(({ finding }) => finding),
  ];
  const triggers = earlier
    .flatMap((one) => causeOf(plan, one))
    .filter(({ conditions, edit }) => conditions.length > 0 || edit);
  return [...new Map(triggers.map((trigger) => [JSON.stringify(trigger), trigger])).values()];
}

function knownUnpatterned(plan: Plan, known: Known): Unpatterned[] {
  const onMain = plan.onMain ? [] : known.findings.flatMap(({ finding, passed }) => (passed ? [] : finding));
  const excused = [
    ...known.live.flatMap((ruling) =>
      "recognisedBy" in ruling && ruling.recognisedBy
        ? { ...ruling, ...ruling.recognisedBy, witnesses: ruling.kind === "behaviour" ? ruling.witnesses : [] }
        : [],
    ),
    ...[...(plan.baseline ?? []), ...onMain].map((finding) => ({ ...finding, ceiling: ceilingOf(finding) })),
  ];
  return excused.flatMap(({ ceiling, example, witnesses = [], ...recognition }) => {
    const cases = (witnesses.length > 0 ? witnesses : [example]).flatMap((scenario) => scenario?.case ?? []);
    return causeOf(plan, recognition).flatMap((cause) =>
      cause.conditions.length > 0 || cause.edit ? [] : { cause, ceiling, cases },
    );
  });
}

/** By agent, the parts that a finding is about, whether the database, a baseline or an acceptance knows of it. */
function owedParts({ comparison, agents, baseline = [] }: Plan, { earlier, live }: Known): KeptPart[][] {
  const names = agents.map(({ name }) => name);
  const ids = new Set([
    ...earlier.map(({ finding }) => finding.id),
    ...baseline.map(({ id }) => id),
    ...live.map((ruling) => ruling.findingId),
  ]);
  return agents.map((_, agent) =>
    keptParts.filter((part) =>
      ids.has(findingId(comparison, names, { kind: "violation", agent, property: propertyOfPart[part] })),
    ),
  );
}
