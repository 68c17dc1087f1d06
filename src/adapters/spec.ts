import type { AnyRequest } from "../cases/request.js";
import type { PresetName } from "../policy/presets.js";
import type { RunRequest } from "../store/run-plan.js";
import type { AgentProfile } from "../world/agent.js";
import type { Vendor } from "../world/handlers.js";
import type { WorldSettings } from "../world/settings.js";
import type { ModelProxySettings, OpenaiSettings, Price } from "./openai/settings.js";
import type { StripeFakeSettings, StripeSettings } from "./stripe-settings.js";

/** What a stateful `command` or `url` agent may handle besides requests. A module simply exports them. */
export const hooks = ["webhook", "setup", "observe", "teardown"] as const;
export type Hook = (typeof hooks)[number];

/** How an agent is reached. Paths are absolute, and `options` reach the agent as `context.options`. */
export type Connection =
  | { kind: "module"; path: string; env?: Record<string, string>; options?: unknown }
  /** Called in the caller's own process, as a test would pass it. */
  | { kind: "function"; handler: (request: AnyRequest, context: never) => unknown; options?: unknown }
  | { kind: "command"; command: string[]; env?: Record<string, string>; options?: unknown; hooks?: Hook[] }
  | {
      kind: "url";
      url: string;
      /** Maps a header to the environment variable that holds its value. */
      headersEnv?: Record<string, string>;
      /** Gets each webhook as its sender would post it. */
      webhookUrl?: string;
      replyBytesMax?: number;
      options?: unknown;
      hooks?: Hook[];
    }
  | { kind: "openai"; settings: OpenaiSettings }
  | { kind: "stripe"; settings: StripeSettings }
  /** A vendor's published rules, by name. */
  | { kind: "preset"; preset: PresetName }
  | { kind: "recording"; path: string };

/** A configured agent. */
export interface AgentSpec extends AgentProfile {
  connection: Connection;
  /** For one call. Absent: the adapter's own default. */
  timeoutMs?: number;
  /** It gets the world's tools, as a stateful agent does, but is not tested under faults. */
  tools?: boolean;
  world?: WorldSettings;
  /** It is a Stripe integration, and is tested against the Stripe fake. */
  stripeFake?: StripeFakeSettings;
  /** It has a model loop of its own, whose requests go through the proxy. */
  modelProxy?: ModelProxySettings;
  /** Of the tokens that it reports. */
  price?: Price;
  /** The configuration's folder: a command's working directory, and the base of paths in settings. */
  directory: string;
}

/** What an adapter knows of the run that it serves. */
export interface AdapterContext extends Pick<RunRequest, "replies" | "concurrency"> {
  runId: string;
  signal: AbortSignal;
  /** Takes the place of the world's own processor and events. */
  vendor?: Vendor;
}

/** A spec whose connection is known to be of one kind. */
export type SpecOf<Kind extends Connection["kind"]> = AgentSpec & { connection: Extract<Connection, { kind: Kind }> };

export const usesWorld = (spec: AgentSpec) => spec.stateful || spec.tools === true;

/** A paid agent is presumably waiting for a model. */
export const localTimeoutMs = (spec: AgentSpec) => spec.timeoutMs ?? (spec.paid ? 120_000 : 5000);
