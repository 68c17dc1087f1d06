import type { Agent, Call } from "../world/agent.js";
import type { Observation } from "../world/observation.js";
import { costAt } from "./openai/price.js";
import type { AgentSpec } from "./spec.js";

/** Few, since nothing here can see its provider's rate limit. */
const IN_FLIGHT_MAX = 8;

/** A paid agent that reaches its model by itself. It is timed from outside, and priced from the tokens that it reports. */
export function asPaid(agent: Agent, { price, provider }: AgentSpec): Agent {
  async function answer(call: Call): Promise<Observation> {
    const startedMs = performance.now();
    const observation = { ...((await agent.run([call]))[0] as Observation) };
    if (provider !== undefined) observation.latencyMs ??= Math.round(performance.now() - startedMs);
    const { inputTokens: input, outputTokens: output, costUsd } = observation.usage ?? {};
    if (price && costUsd === undefined && input !== undefined && output !== undefined)
      observation.usage = { ...observation.usage, costUsd: costAt(price, { input, cachedInput: 0, output }) };
    return observation;
  }
  return {
    batchMax: 1,
    inFlightMax: Math.min(IN_FLIGHT_MAX, agent.inFlightMax),
    run: (calls) => Promise.all(calls.map(answer)),
    close: () => agent.close(),
  };
}
