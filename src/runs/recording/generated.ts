import { caseAt } from "../../cases/generate.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { CaseWithFaults } from "../../world/fault-schedule.js";
import type { Scenario } from "../../world/observation.js";
import { scheduleAt } from "../../world/schedule.js";

export type CasePlan = Pick<RunPlan, "agents" | "settings" | "seed">;

export function scenarioOf({ agents, seed }: CasePlan, index: number, subject: CaseWithFaults): Scenario {
  if (subject.faults) {
    const { faults, ...played } = subject;
    return { case: played, schedule: { faults } };
  }
  return {
    case: subject,
    schedule: agents.some((agent) => agent.stateful) ? scheduleAt(seed, index, subject) : undefined,
  };
}

export function generateScenarios(plan: CasePlan, first: number, count: number): Scenario[] {
  const scenarios: Scenario[] = [];
  for (let index = first; index < first + count; index++) {
    scenarios.push(scenarioOf(plan, index, caseAt(plan.settings, plan.seed, index)));
  }
  return scenarios;
}
