import { isRecord } from "../../base/values.js";
import { oneStep } from "../../cases/life/life.js";
import type { AgentRequest } from "../../cases/request.js";
import type { Agent, Call } from "../../world/agent.js";
import type { AdapterContext, SpecOf } from "../spec.js";
import { answerCall } from "./answer.js";
import { loadModel } from "./model.js";
import { IN_FLIGHT_MAX, openProvider } from "./provider.js";
import { someReplyOf } from "./replies.js";
import { intentHeaderFor, LUCK_HEADER } from "./simulated/script.js";
import { withSingleTypes } from "./single-types.js";

/** A model, given tools, behind any API that is compatible with OpenAI's. */
export async function openOpenaiAgent(given: SpecOf<"openai">, context: AdapterContext): Promise<Agent> {
  const spec = asRecorded(given, context);
  const { settings } = spec.connection;
  const model = await loadModel(spec);
  const provider = await openProvider(spec, settings, context);
  const luckOf = createLuck();

  async function answer(call: Call) {
    context.signal.throwIfAborted();
    const headers = settings.simulated ? { [LUCK_HEADER]: luckOf(call) } : undefined;
    const { send, keep } = provider.lineFor(call, (body, { api }) => [
      provider.endpoint.singleTypes ? { ...body, tools: withSingleTypes(body.tools) } : body,
      { api, headers: headers && { ...headers, ...intentHeaderFor(body) } },
    ]);
    const observation = await answerCall(model, send, call, spec);
    if (observation.outcome !== "unavailable") keep();
    return observation;
  }

  return {
    batchMax: 1,
    inFlightMax: IN_FLIGHT_MAX,
    run: (calls) => Promise.all(calls.map(answer)),
    close: provider.close,
  };
}

/** 0.1.0 spoke Chat Completions to Azure by default, and what it recorded must still replay. */
function asRecorded(spec: SpecOf<"openai">, { replies }: AdapterContext): SpecOf<"openai"> {
  const { settings } = spec.connection;
  if (replies?.mode !== "replay" || settings.preset !== "azure" || settings.api) return spec;
  const body = someReplyOf(spec.name, replies.directory)?.body;
  if (!(isRecord(body) && body.choices)) return spec;
  return { ...spec, connection: { kind: "openai", settings: { ...settings, api: "chat" } } };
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
