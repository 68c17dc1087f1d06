import { type Preset, presets } from "../openai/presets.js";
import type { AgentSpec, Connection } from "../spec.js";

/** SDKs refuse to start with no key at all. */
const STAND_IN = "held-by-ledgerdiff";

/**
 * The agent's connection, with a stand-in for each model's key in the environment of its process. So a request that
 * goes round the proxy is refused, and not paid for.
 */
export function withoutKeys({ connection, modelProxy }: AgentSpec, peers: AgentSpec[]): Connection {
  if (connection.kind !== "module" && connection.kind !== "command") return connection;
  const holders: (Preset | undefined)[] = [
    ...Object.values(presets),
    modelProxy,
    ...peers.map((peer) =>
      peer.connection.kind === "openai" ? { apiKeyEnv: peer.connection.settings.apiKeyEnv } : peer.modelProxy,
    ),
  ];
  const standIns = holders.flatMap((holder) => (holder?.apiKeyEnv ? [[holder.apiKeyEnv, STAND_IN]] : []));
  return { ...connection, env: { ...Object.fromEntries(standIns), ...connection.env } };
}
