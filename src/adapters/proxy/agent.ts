import { UsageError } from "../../base/usage-error.js";
import type { Agent, Call } from "../../world/agent.js";
import type { Observation } from "../../world/observation.js";
import { Outage } from "../openai/failures.js";
import { Meter } from "../openai/meter.js";
import { loadPricer } from "../openai/price.js";
import { IN_FLIGHT_MAX, openProvider } from "../openai/provider.js";
import { someReplyOf } from "../openai/replies.js";
import type { ModelProxySettings } from "../openai/settings.js";
import { type AdapterContext, type AgentSpec, localTimeoutMs } from "../spec.js";
import { withoutKeys } from "./keys.js";
import { startProxyServer } from "./server.js";
import { Session } from "./session.js";
import { askingForUsage, leavesOutUsage } from "./stream-usage.js";

/** Room for a talk of several turns, played with and without faults. */
const REQUESTS_MAX = 200;

/** An agent with its own model loop, reached as any other is, whose requests come back through `context.modelUrl`. */
export async function openProxiedAgent(
  spec: AgentSpec & { modelProxy: ModelProxySettings },
  context: AdapterContext,
  peers: AgentSpec[],
  connect: (spec: AgentSpec, context: AdapterContext) => Promise<Agent>,
): Promise<Agent> {
  const { modelProxy: settings } = spec;
  const { replies, signal } = context;
  const limits = { requestsMax: settings.requestsMax ?? REQUESTS_MAX, timeoutMs: localTimeoutMs(spec) };
  if (replies?.mode === "replay") requireReplies(spec.name, replies.directory);
  const price = await loadPricer(settings);
  // The agent loads its SDK while this process loads its own libraries.
  const opening = [
    connect({ ...spec, connection: withoutKeys(spec, peers) }, context),
    openProvider(spec, settings, context),
    startProxyServer(),
  ] as const;
  const close = async () => void (await Promise.allSettled(opening.map(async (part) => (await part).close())));
  const [agent, provider, server] = await Promise.all(opening).catch(async (error) => {
    await close();
    throw error;
  });

  function begin(call: Call, meter: Meter) {
    let hasEnded = false;
    const line = provider.lineFor(call, (body, route) => {
      // A request may still be in the queue when its call ends.
      if (hasEnded) throw new Outage("The call has ended.");
      return [leavesOutUsage(body, route.api) && !provider.endpoint.countsStreams ? askingForUsage(body) : body, route];
    });
    const session = new Session(line, meter, limits);
    const { modelUrl, revoke } = server.lease(session);
    const end = () => {
      revoke();
      hasEnded = true;
    };
    return { line, session, modelUrl, end };
  }

  async function answer(call: Call): Promise<Observation> {
    signal.throwIfAborted();
    const meter = new Meter(price);
    let current = begin(call, meter);
    if (current.line.missing) {
      current.end();
      return { outcome: "unavailable", message: current.line.missing.message, ...current.line.missing.details };
    }
    const proxied: Call = {
      ...call,
      modelUrl: current.modelUrl,
      // What was lost has been paid for, but a replay must follow the try that counted.
      onRemade() {
        current.end();
        meter.transcript.length = 0;
        current = begin(call, meter);
        proxied.modelUrl = current.modelUrl;
      },
    };
    try {
      const [observation] = await agent.run([proxied]);
      const judged = await current.session.judge(observation as Observation);
      const { transcript, ...measured } = meter.read();
      return { ...judged, ...(transcript?.length && { transcript }), ...measured };
    } finally {
      current.end();
    }
  }

  return {
    batchMax: 1,
    inFlightMax: Math.min(IN_FLIGHT_MAX, agent.inFlightMax),
    run: (calls) => Promise.all(calls.map((call) => provider.throttle.admit(() => answer(call)))),
    close,
  };
}

/** An agent that never used the proxy while it was recorded may be reaching its model some other way. */
function requireReplies(agent: string, directory: string): void {
  if (someReplyOf(agent, directory)) return;
  throw new UsageError(
    `Agent "${agent}" has no replies to replay in ${directory}. Point its SDK at context.modelUrl, and record with --record.`,
  );
}
