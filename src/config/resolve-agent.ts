import { resolve } from "node:path";
import { openaiTraits } from "../adapters/openai/settings.js";
import { readRecordingHeader } from "../adapters/recording/format.js";
import type { AgentSpec, Connection } from "../adapters/spec.js";
import { stripeTraits } from "../adapters/stripe-settings.js";
import { charts } from "../billing/chart.js";
import type { AgentProfile } from "../world/agent.js";
import type { AgentSettings } from "./agent-schema.js";
import { resolveChart } from "./chart-schema.js";

function connectionOf(agent: AgentSettings, directory: string): Connection {
  const { options, hooks, env, headersEnv, webhookUrl, replyBytesMax } = agent;
  if (agent.module) return { kind: "module", path: resolve(directory, agent.module), options };
  if (agent.function) return { kind: "function", handler: agent.function, options };
  if (agent.command) return { kind: "command", command: agent.command, env, options, hooks };
  if (agent.url) return { kind: "url", url: agent.url, headersEnv, webhookUrl, replyBytesMax, options, hooks };
  if (agent.openai) return { kind: "openai", settings: agent.openai };
  if (agent.stripe) return { kind: "stripe", settings: agent.stripe };
  if (agent.preset) return { kind: "preset", preset: agent.preset };
  return { kind: "recording", path: resolve(directory, agent.recording as string) };
}

/** What follows from the way that an agent is reached, unless the configuration says otherwise. */
function traitsOf(connection: Connection): Partial<AgentProfile> {
  if (connection.kind === "openai") return openaiTraits(connection.settings);
  if (connection.kind === "stripe") return stripeTraits(connection.settings);
  if (connection.kind !== "recording") return {};
  const { chart, stateful, simulated, conversation } = readRecordingHeader(connection.path)?.agent ?? {};
  return { chart, stateful, simulated, conversation, paid: false };
}

export function resolveAgent(name: string, agent: AgentSettings, directory: string): AgentSpec {
  const connection = connectionOf(agent, directory);
  const { role, timeoutMs, tools, world, stripeFake, modelProxy, price } = agent;
  const traits: Partial<AgentProfile> = modelProxy ? openaiTraits(modelProxy) : traitsOf(connection);
  const { conversation: talks } = agent;
  const conversation = talks ? { confirms: talks !== true && talks.confirms === true } : traits.conversation;
  return {
    name,
    role,
    chart: agent.chart ? resolveChart(agent.chart, directory) : (traits.chart ?? charts.standard),
    stateful: stripeFake !== undefined || (agent.stateful ?? traits.stateful ?? false),
    paid: agent.paid ?? traits.paid ?? (agent.provider ?? price) !== undefined,
    simulated: stripeFake !== undefined || (traits.simulated ?? false),
    provider: agent.provider ?? traits.provider,
    ...(conversation && { conversation }),
    connection,
    timeoutMs,
    tools,
    world,
    stripeFake,
    modelProxy,
    price,
    directory,
  };
}
