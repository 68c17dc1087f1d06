import { UsageError } from "../../base/usage-error.js";
import type { Interval } from "../../cases/case.js";
import { withDerived } from "../../cases/derive.js";
import { type CaseSettings, features, featuresIn } from "../../cases/features/index.js";
import { goingAhead, mannerAt } from "../../cases/features/talk.js";
import { type AnyCase, hasItems, isLife, type Life } from "../../cases/life/life.js";
import type { Comparison } from "../../config/config.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { CaseWithFaults } from "../../world/fault-schedule.js";
import type { Scenario } from "../../world/observation.js";
import { withCases } from "../create-run.js";
import { generateScenarios, scenarioOf } from "./generated.js";

async function* casesInFile(plan: RunPlan, comparison: Comparison): AsyncGenerator<CaseWithFaults | Life> {
  const { readCases } = await import("../../config/case-file/read.js");
  let index = 0;
  for await (const subject of readCases(plan.casesFile as string, comparison.caseFile, plan.seed, plan.settings)) {
    const full = withDerived(subject, plan.settings);
    // A case of the user's own is there to have its amounts tested, so its customer says no only if the file says so.
    const isToDraw = plan.settings.talks && !isLife(full) && !full.talk;
    yield isToDraw ? goingAhead({ ...full, talk: mannerAt(plan.seed, index) }) : full;
    index++;
  }
}

/** Hands out a run's scenarios. Those of a cases file must be asked for in order. */
export function scenarioSource(
  plan: RunPlan,
  comparison: Comparison,
): (first: number, count: number) => Promise<Scenario[]> {
  if (!plan.casesFile) return async (first, count) => generateScenarios(plan, first, count);
  const cases = casesInFile(plan, comparison);
  let index = 0;
  return async (first, count) => {
    const scenarios: Scenario[] = [];
    for (; index < first + count; index++) {
      const { done, value } = await cases.next();
      if (done) throw new UsageError(`${plan.casesFile} has changed since this run began. Start a new run.`);
      if (index >= first) scenarios.push(scenarioOf(plan, index, value));
    }
    return scenarios;
  };
}

const intervalsIn = (subject: AnyCase) =>
  isLife(subject)
    ? subject.steps.filter(hasItems).map(({ interval }) => interval)
    : [subject.period.interval, subject.newPlan.interval];

/**
 * Reads a cases file through, so that a bad row is found before any agent is called. Probes and shrinking then keep to
 * the features, currencies, zones and intervals that the file has: the agents may know no others.
 */
export async function surveyCasesFile(plan: RunPlan, comparison: Comparison): Promise<RunPlan> {
  const seen = { features: new Set<string>(), currencies: new Set<string>(), timeZones: new Set<string>() };
  const intervals = new Set<Interval>();
  let count = 0;
  for await (const subject of casesInFile(plan, comparison)) {
    if (plan.cases > 0 && count === plan.cases) continue;
    count++;
    if (!isLife(subject) && subject.faults && !plan.agents.some(({ stateful }) => stateful)) {
      throw new UsageError(
        `${plan.casesFile}: case ${subject.id} has "faults", but no agent is marked "stateful". Mark one, or remove them.`,
      );
    }
    for (const feature of featuresIn(subject)) seen.features.add(feature);
    seen.currencies.add(subject.customer.currency);
    seen.timeZones.add(subject.customer.timeZone);
    for (const interval of intervalsIn(subject)) if (interval) intervals.add(interval);
  }
  if (count === 0) throw new UsageError(`${plan.casesFile} holds no cases.`);
  const settings: CaseSettings = {
    features: features.filter((feature) => seen.features.has(feature)),
    prices: plan.settings.prices,
    currencies: [...seen.currencies],
    timeZones: [...seen.timeZones],
    intervals: [...intervals],
    ...(plan.settings.lives && { lives: true }),
    ...(plan.settings.talks && { talks: true }),
  };
  return withCases({ ...plan, settings }, comparison, count);
}
