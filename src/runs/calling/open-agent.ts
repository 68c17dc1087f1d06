import type { AdapterContext, AgentSpec } from "../../adapters/spec.js";
import type { Agent } from "../../world/agent.js";

/** Starts an agent. Each adapter is loaded only when it is needed, since some bring a vendor's SDK. */
export async function openAgent(spec: AgentSpec, context: AdapterContext): Promise<Agent> {
  const { connection } = spec;
  if (spec.stripeFake && !context.vendor)
    return (await import("../../vendors/stripe/service.js")).openStripeService(spec, context, openAgent);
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
