import * as z from "zod";
import { UsageError } from "../../base/usage-error.js";
import { charts } from "../../billing/chart.js";
import { type Role, requestFor } from "../../cases/request.js";
import { faultsSchema } from "../../world/fault-schema.js";
import type { Observation, Scenario } from "../../world/observation.js";
import { type Handlers, type PlayOptions, playCall } from "../../world/play.js";
import type { PlayResult } from "./check-play.js";

export interface ScenarioOptions extends Scenario, PlayOptions {
  role: Role;
  /** For an agent that remembers earlier plays. The default is the case's id. */
  attemptId?: string;
}

export interface ScenarioResult extends PlayResult {
  observation: Observation;
}

/** Plays one agent through one case and schedule, and checks it: the world for a user's own test suite. */
export async function playScenario(handlers: Handlers, options: ScenarioOptions): Promise<ScenarioResult> {
  const { role, chart = charts.standard, schedule, case: played, attemptId = played.id } = options;
  const { error } = faultsSchema.optional().safeParse(schedule?.faults);
  if (error) throw new UsageError(`The schedule's faults can't be read. ${z.prettifyError(error)}`);
  const call = { request: requestFor(role, played), attemptId, trial: 0, schedule };
  const { breaksUnderFaults, checkPlay } = await import("./check-play.js");
  const play = { role, chart, case: played, schedule };
  const search = { breaks: (observation: Observation) => breaksUnderFaults(play, observation) };
  const observation = await playCall(handlers, call, { search, ...options });
  return { observation, ...checkPlay(play, observation) };
}
