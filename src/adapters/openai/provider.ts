import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import { UsageError } from "../../base/usage-error.js";
import type { Call } from "../../world/agent.js";
import { loadModule } from "../module/load.js";
import type { AdapterContext, AgentSpec } from "../spec.js";
import { type Carrier, createClient } from "./client.js";
import { turnIn } from "./dialects.js";
import { type AskModel, isModelsDoing, problemIn, type Route } from "./exchange.js";
import { Outage } from "./failures.js";
import { createPersistence } from "./persist.js";
import { type Line, openTape } from "./replies.js";
import type { Transport } from "./sdk.js";
import { addressProblem, type Endpoint, endpointOf, type ProviderSettings } from "./settings.js";
import type { SimulatedModel } from "./simulated/script.js";
import { type Throttle, throttleFor } from "./throttle.js";

/** For one request. A reasoning model can think for a minute. */
const TIMEOUT_MS = 120_000;
/** The most calls of one agent, however many requests its provider would take. */
export const IN_FLIGHT_MAX = 32;
/** Behind a proxy, "timeoutMs" is for a whole call, which is taken to make about this many requests. */
const REQUESTS_A_CALL = { plain: 4, conversation: 12 };

export interface Provider {
  endpoint: Endpoint;
  throttle: Throttle;
  /** `prepare` makes a request ready each time that it is really sent. What it changes is no part of a recording. */
  lineFor(call: Call, prepare: (body: Record<string, unknown>, route: Route) => [object, Route]): Line;
  close(): Promise<void>;
}

/** The one way to a model, for an `openai` agent and for the proxy: it holds the key, paces, repeats, records and replays. */
export async function openProvider(
  spec: AgentSpec,
  settings: ProviderSettings,
  context: AdapterContext,
): Promise<Provider> {
  const { signal } = context;
  const endpoint = endpointOf(settings);
  const { baseURL } = endpoint;
  const problem = addressProblem(baseURL);
  const field = spec.modelProxy ? "modelProxy" : "openai";
  if (problem) throw new UsageError(`agents.${spec.name}.${field}.baseURL ${problem}`);
  const isReplay = context.replies?.mode === "replay";
  const apiKey = isReplay ? undefined : readKey(spec.name, endpoint);
  const tape = openTape(spec.name, context);
  const timeoutMs = spec.timeoutMs ?? TIMEOUT_MS;
  const carrier: Carrier = spec.modelProxy
    ? (await import("./forward.js")).forwardingCarrier(endpoint, apiKey)
    : (await import("./sdk.js")).sdkCarrier(baseURL, apiKey, timeoutMs, await openTransport(spec, settings, endpoint));
  const post = createClient(carrier, apiKey, timeoutMs);
  // Providers set their rate limits for each key and model.
  const throttle = throttleFor(signal, JSON.stringify([context.runId, baseURL, endpoint.apiKeyEnv, settings.model]));
  const allowedMs = timeoutMs / (spec.modelProxy ? REQUESTS_A_CALL[spec.conversation ? "conversation" : "plain"] : 1);
  const persist = createPersistence(endpoint.name, throttle, allowedMs, signal);

  // Every agent and every throttle of a large matrix listens to the one signal.
  setMaxListeners(0, signal);
  signal.addEventListener("abort", carrier.close);

  return {
    endpoint,
    throttle,
    lineFor(call, prepare) {
      const usual: Route = { api: endpoint.api };
      const line = tape(call, (body, route = usual) => persist(() => post(...prepare(body, route)), route.api));
      if (!isReplay) return line;
      // An earlier release recorded, as the model's, some replies that the provider had broken off.
      const send: AskModel = async (body, route = usual) => {
        const exchange = await line.send(body, route);
        const problem = turnIn(exchange, route.api) ? undefined : problemIn(exchange);
        if (problem && !isModelsDoing(problem)) throw new Outage(`${endpoint.name} ${problem.message}.`);
        return exchange;
      };
      return { ...line, send };
    },
    async close() {
      signal.removeEventListener("abort", carrier.close);
      await carrier.close();
    },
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
  { name, directory }: AgentSpec,
  { simulated }: ProviderSettings,
  { baseURL }: Endpoint,
): Promise<Transport> {
  if (!simulated) return (await import("./network.js")).networkTransport(baseURL);
  const { simulatedTransport } = await import("./simulated/server.js");
  return simulatedTransport((await loadModule(name, resolve(directory, simulated))).default as SimulatedModel);
}
