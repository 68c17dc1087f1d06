import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import { UsageError } from "../../base/usage-error.js";
import { oneStep } from "../../cases/life/life.js";
import type { AgentRequest } from "../../cases/request.js";
import type { Agent, Call } from "../../world/agent.js";
import { loadModule } from "../module/load.js";
import type { AdapterContext, SpecOf } from "../spec.js";
import { answerCall } from "./answer.js";
import { createClient, type Transport } from "./client.js";
import { loadModel } from "./model.js";
import { createPersistence } from "./persist.js";
import { openTape } from "./replies.js";
import { addressProblem, type Endpoint, endpointOf } from "./settings.js";
import { LUCK_HEADER, type SimulatedModel } from "./simulated/script.js";
import { throttleFor } from "./throttle.js";

/** For one request. A reasoning model can think for a minute. */
const TIMEOUT_MS = 120_000;
const IN_FLIGHT_MAX = 32;

/** A model, given tools, behind any API that is compatible with OpenAI's. */
export async function openOpenaiAgent(spec: SpecOf<"openai">, context: AdapterContext): Promise<Agent> {
  const { settings } = spec.connection;
  const { signal } = context;
  const endpoint = endpointOf(settings);
  const { baseURL } = endpoint;
  const problem = addressProblem(baseURL);
  if (problem) throw new UsageError(`agents.${spec.name}.openai.baseURL ${problem}`);
  const apiKey = context.replies?.mode === "replay" ? undefined : readKey(spec.name, endpoint);
  const model = await loadModel(spec);
  const tape = openTape(spec.name, context);
  const transport = await openTransport(spec, endpoint);
  const post = createClient(endpoint, apiKey, spec.timeoutMs ?? TIMEOUT_MS, transport);
  // Providers set their rate limits for each key and model.
  const throttle = throttleFor(signal, JSON.stringify([context.runId, baseURL, endpoint.apiKeyEnv, settings.model]));
  const persist = createPersistence(endpoint.name, model.dialect, throttle, signal);

  const luckOf = createLuck();

  // Every agent and every throttle of a large matrix listens to the one signal.
  setMaxListeners(0, signal);
  signal.addEventListener("abort", transport.close);

  async function answer(call: Call) {
    signal.throwIfAborted();
    const headers = settings.simulated ? { [LUCK_HEADER]: luckOf(call) } : undefined;
    const { send, keep } = tape(
      call,
      persist((body) => post(body, headers)),
    );
    const observation = await answerCall(model, send, call, spec);
    if (observation.outcome !== "unavailable") keep();
    return observation;
  }

  return {
    batchMax: 1,
    inFlightMax: IN_FLIGHT_MAX,
    run: (calls) => Promise.all(calls.map(answer)),
    async close() {
      signal.removeEventListener("abort", transport.close);
      await transport.close();
    },
  };
}

/** Asked again, a simulated model draws afresh, as a real one would. The same run still gets the same draws. */
function createLuck(): (call: Call) => string {
  const timesAsked = new Map<string, number>();
  return ({ request, trial }) => {
    const { id, operation, plan, effectiveAt } = oneStep<AgentRequest>(request);
    const key = JSON.stringify([id, operation, plan, effectiveAt, trial]);
    const times = (timesAsked.get(key) ?? 0) + 1;
    timesAsked.set(key, times);
    return encodeURIComponent(`${key} ${times}`);
  };
}

function readKey(agent: string, { apiKeyEnv }: Endpoint): string | undefined {
  if (apiKeyEnv === undefined) return undefined;
  const key = process.env[apiKeyEnv]?.trim();
  if (!key) {
    throw new UsageError(
      `Agent "${agent}" needs a key in the environment variable ${apiKeyEnv}. Set it, or use --replay, which needs none.`,
    );
  }
  if (/[^!-~]/.test(key)) {
    throw new UsageError(`Agent "${agent}": ${apiKeyEnv} holds spaces or characters that no key has. Copy it again.`);
  }
  return key;
}

async function openTransport(
  { name, directory, connection }: SpecOf<"openai">,
  { baseURL }: Endpoint,
): Promise<Transport> {
  const { simulated } = connection.settings;
  if (!simulated) return (await import("./network.js")).networkTransport(baseURL);
  const { simulatedTransport } = await import("./simulated/server.js");
  return simulatedTransport((await loadModule(name, resolve(directory, simulated))).default as SimulatedModel);
}
