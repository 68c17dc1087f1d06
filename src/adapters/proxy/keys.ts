import { type Preset, presets } from "../openai/presets.js";
import type { AgentSpec, Connection } from "../spec.js";

/** SDKs refuse to start with no key at all. */
const STAND_IN = "held-by-ledgerdiff";
/** A shorter one, such as "ollama", is no secret, and may be part of a path. */
const KEY_LENGTH_MIN = 16;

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
  const names = holders.flatMap((holder) => holder?.apiKeyEnv ?? []);
  const keys = names.flatMap((name) => process.env[name]?.trim() ?? []).filter((key) => key.length >= KEY_LENGTH_MIN);
  const copies = Object.keys(process.env).filter((name) => keys.some((key) => process.env[name]?.includes(key)));
  const standIns = [...names, ...copies].map((name) => [name, STAND_IN]);
  return { ...connection, env: { ...Object.fromEntries(standIns), ...connection.env } };
}
