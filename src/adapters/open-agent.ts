import type { Agent } from "../observations/agent.js";
import type { AdapterContext, AgentSpec } from "./spec.js";

/** Starts an agent. Each adapter is loaded only when it is needed, since some bring a vendor's SDK. */
export async function openAgent(spec: AgentSpec, context: AdapterContext): Promise<Agent> {
  const { connection } = spec;
  if (spec.stripeFake && !context.vendor) return (await import("./stripe/service.js")).openStripeService(spec, context);
  switch (connection.kind) {
    case "module":
      return (await import("./module/agent.js")).openModuleAgent({ ...spec, connection }, context);
    case "function":
      return (await import("./module/function.js")).openFunctionAgent({ ...spec, connection }, context);
    case "command":
      return (await import("./command/agent.js")).openCommandAgent({ ...spec, connection }, context);
    case "url":
      return (await import("./url/agent.js")).openUrlAgent({ ...spec, connection }, context);
    case "openai":
      return (await import("./openai/agent.js")).openOpenaiAgent({ ...spec, connection }, context);
    case "stripe":
      return (await import("./stripe/agent.js")).openStripeAgent({ ...spec, connection }, context);
    case "preset":
      return (await import("./preset.js")).openPresetAgent({ ...spec, connection });
    case "recording":
      return (await import("./recording/agent.js")).openRecordingAgent({ ...spec, connection });
  }
}
