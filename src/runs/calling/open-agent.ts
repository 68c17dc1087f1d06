import type { AdapterContext, AgentSpec } from "../../adapters/spec.js";
import { UsageError } from "../../base/usage-error.js";
import type { Agent } from "../../world/agent.js";

/** Starts an agent. `peers` are the agents of its run, whose keys an agent behind the proxy must not see either. */
export async function openAgent(spec: AgentSpec, context: AdapterContext, peers: AgentSpec[] = []): Promise<Agent> {
  const { modelProxy, connection } = spec;
  if (modelProxy) {
    const { openProxiedAgent } = await import("../../adapters/proxy/agent.js");
    return openProxiedAgent({ ...spec, modelProxy }, context, peers, connect);
  }
  const isOwnPaid = spec.paid && ["module", "function", "command", "url"].includes(connection.kind);
  if (
    context.replies?.mode === "replay" &&
    (isOwnPaid || (connection.kind === "stripe" && spec.paid && !spec.simulated))
  ) {
    const wayOut = isOwnPaid
      ? 'Give it "modelProxy" and record again, or set "paid": false if its calls are free.'
      : "Save its answers with `ledgerdiff record`, and compare with that recording.";
    throw new UsageError(`Agent "${spec.name}" is paid, and --replay can't stand in for its calls. ${wayOut}`);
  }
  const agent = await connect(spec, context);
  return isOwnPaid ? (await import("../../adapters/paid.js")).asPaid(agent, spec) : agent;
}

/** Each adapter is loaded only when it is needed, since some bring a vendor's SDK. */
async function connect(spec: AgentSpec, context: AdapterContext): Promise<Agent> {
  const { connection } = spec;
  if (spec.stripeFake && !context.vendor)
    return (await import("../../vendors/stripe/service.js")).openStripeService(spec, context, connect);
  switch (connection.kind) {
    case "module":
      return (await import("../../adapters/module/agent.js")).openModuleAgent({ ...spec, connection }, context);
    case "function":
      return (await import("../../adapters/module/function.js")).openFunctionAgent({ ...spec, connection }, context);
    case "command":
      return (await import("../../adapters/command/agent.js")).openCommandAgent({ ...spec, connection }, context);
    case "url":
      return (await import("../../adapters/url/agent.js")).openUrlAgent({ ...spec, connection }, context);
    case "openai":
      return (await import("../../adapters/openai/agent.js")).openOpenaiAgent({ ...spec, connection }, context);
    case "stripe":
      return (await import("../../vendors/stripe/agent.js")).openStripeAgent({ ...spec, connection }, context);
    case "preset":
      return (await import("../../adapters/preset.js")).openPresetAgent({ ...spec, connection });
    case "recording":
      return (await import("../../adapters/recording/agent.js")).openRecordingAgent({ ...spec, connection });
  }
}
