import { caseAt } from "../../cases/generate.js";
import { isLife, type Life } from "../../cases/life/life.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { CaseWithFaults } from "../../world/fault-schedule.js";
import type { Scenario } from "../../world/observation.js";
import { scheduleAt, storedScheduleAt } from "../../world/schedule.js";

export type CasePlan = Pick<RunPlan, "agents" | "settings" | "seed" | "storesAnswers">;

export function scenarioOf(plan: CasePlan, index: number, subject: CaseWithFaults | Life): Scenario {
  if (isLife(subject)) return { case: subject, schedule: undefined };
  if (subject.faults) {
    const { faults, ...played } = subject;
    return { case: played, schedule: { faults } };
  }
  if (!plan.agents.some((agent) => agent.stateful)) return { case: subject, schedule: undefined };
  return { case: subject, schedule: (plan.storesAnswers ? storedScheduleAt : scheduleAt)(plan.seed, index, subject) };
}

export function generateScenarios(plan: CasePlan, first: number, count: number): Scenario[] {
  const scenarios: Scenario[] = [];
  for (let index = first; index < first + count; index++) {
    scenarios.push(scenarioOf(plan, index, caseAt(plan.settings, plan.seed, index)));
  }
  return scenarios;
}
