import * as z from "zod";
import { UsageError } from "../../base/usage-error.js";
import { charts } from "../../billing/chart.js";
import { readLedger } from "../../billing/ledger.js";
import { type Role, requestFor } from "../../cases/request.js";
import { faultsSchema } from "../../world/fault-schema.js";
import type { Observation, Scenario } from "../../world/observation.js";
import { type Handlers, type PlayOptions, playCall } from "../../world/play.js";

export interface ScenarioOptions extends Scenario, PlayOptions {
  role: Role;
  /** For an agent that remembers earlier plays. The default is the case's id. */
  attemptId?: string;
}

export interface ScenarioResult {
  observation: Observation;
  /** What is wrong, by property. Empty if all is well. */
  broken: Record<string, string>;
  /** The properties that this scenario tested, and that held. */
  held: string[];
}

/** Plays one agent through one case and schedule, and checks it: the world for a user's own test suite. */
export async function playScenario(handlers: Handlers, options: ScenarioOptions): Promise<ScenarioResult> {
  const { role, chart = charts.standard, schedule, case: played, attemptId = played.id } = options;
  const { error } = faultsSchema.optional().safeParse(schedule?.faults);
  if (error) throw new UsageError(`The schedule's faults can't be read. ${z.prettifyError(error)}`);
  const call = { request: requestFor(role, played), attemptId, trial: 0, schedule };
  const observation = await playCall(handlers, call, options);
  if (observation.outcome !== "answered") {
    const name = observation.outcome === "fault" ? observation.fault : observation.outcome;
    return { observation, broken: { [name]: observation.message }, held: [] };
  }
  const { entries, trace } = observation;
  const agent = { name: "agent", role, chart, stateful: true, paid: false, simulated: false };
  const ledger = readLedger(entries, chart, played.currencyDecimals);
  const subject = { agent, case: played, entries, ledger, schedule, trace };
  const result: ScenarioResult = { observation, broken: {}, held: [] };
  for (const { name, check } of (await import("./properties.js")).worldProperties) {
    const verdict = check(subject);
    if (verdict === true) result.held.push(name);
    else if (typeof verdict === "string") result.broken[name] = verdict;
  }
  return result;
}
