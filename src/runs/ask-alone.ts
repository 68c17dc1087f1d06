import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { requestFor } from "../cases/request.js";
import type { Agent, AgentProfile, Call } from "../observations/agent.js";
import type { Observation, Scenario } from "../observations/observation.js";

const RETRY_WAITS_MS = [250, 1000, 4000];
const RETRY_WAIT_MS_MAX = 60_000;

/** Asks one agent, outside any run, for all of these at once. An outage is tried again. */
export async function askAlone(
  agent: Agent,
  { role }: AgentProfile,
  scenarios: Scenario[],
  signal: AbortSignal,
): Promise<Observation[]> {
  const calls = scenarios.map(({ case: subject, schedule }) => ({
    request: requestFor(role, subject),
    attemptId: randomUUID(),
    trial: 0,
    schedule,
  }));
  const size = agent.batchMax;
  const batches = Array.from({ length: Math.ceil(calls.length / size) }, (_, at) =>
    calls.slice(at * size, (at + 1) * size),
  );
  return (await Promise.all(batches.map((batch) => withRetries(agent, batch, RETRY_WAITS_MS, signal)))).flat();
}

async function withRetries(
  agent: Agent,
  calls: Call[],
  [waitMs, ...laterMs]: number[],
  signal: AbortSignal,
): Promise<Observation[]> {
  const observations = await agent.run(calls);
  const outages = observations.flatMap((one, at) =>
    one.outcome === "unavailable" && !one.fatal ? [{ at, ...one }] : [],
  );
  if (outages.length === 0 || waitMs === undefined) return observations;
  const askedMs = Math.max(waitMs, ...outages.map(({ retryAfterMs = 0 }) => retryAfterMs));
  await sleep(Math.min(askedMs, RETRY_WAIT_MS_MAX), undefined, { signal });
  const again = await withRetries(
    agent,
    outages.map(({ at }) => calls[at] as Call),
    laterMs,
    signal,
  );
  for (const [index, { at }] of outages.entries()) observations[at] = again[index] as Observation;
  return observations;
}
