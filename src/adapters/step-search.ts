import type { Case } from "../cases/case.js";
import type { Call } from "../world/agent.js";
import type { PlayOptions } from "../world/play.js";
import { type AgentSpec, localTimeoutMs } from "./spec.js";

/** How this agent is taken through a fault at each step. A paid one is not, since no budget would count those calls. */
export function searchFor(spec: AgentSpec, { request, schedule }: Call): PlayOptions["search"] {
  if (spec.paid) return undefined;
  const play = { role: spec.role, chart: spec.chart, case: request as Case, schedule };
  // A module's timeout covers its whole play, and must not run out over how many schedules it was given.
  const isTimed = spec.connection.kind === "module" || spec.connection.kind === "function";
  const deadlineMs = performance.now() + localTimeoutMs(spec) / 2;
  return {
    breaks: async (observation) => (await import("../checks/world/check-play.js")).breaksUnderFaults(play, observation),
    hasTime: () => !isTimed || performance.now() < deadlineMs,
  };
}
