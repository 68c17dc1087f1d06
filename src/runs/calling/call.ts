import { requestFor } from "../../cases/request.js";
import type { AgentProfile, Call } from "../../observations/agent.js";
import type { Scenario } from "../../observations/observation.js";

export function callFor(agent: AgentProfile, scenario: Scenario, trial: number, attemptId: string): Call {
  const request = requestFor(agent.role, scenario.case);
  return { request, attemptId, trial, schedule: agent.stateful ? scenario.schedule : undefined };
}
