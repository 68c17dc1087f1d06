import type { AgentRequest } from "../cases/request.js";
import type { AgentProfile } from "../observations/agent.js";
import type { RunRequest } from "../store/run-plan.js";
import type { OpenaiSettings } from "./openai/settings.js";
import type { StripeSettings } from "./stripe/settings.js";

/** How an agent is reached. Paths are absolute. */
export type Connection =
  | { kind: "module"; path: string; options?: unknown }
  /** Called in the caller's own process, as a test would pass it. */
  | { kind: "function"; handler: (request: AgentRequest, context: never) => unknown }
  | { kind: "command"; command: string[]; env?: Record<string, string> }
  /** `headersEnv` maps a header to the environment variable that holds its value. */
  | { kind: "url"; url: string; headersEnv?: Record<string, string> }
  | { kind: "openai"; settings: OpenaiSettings }
  | { kind: "stripe"; settings: StripeSettings }
  /** A vendor's published rules, by name. */
  | { kind: "preset"; preset: string }
  | { kind: "recording"; path: string };

/** A configured agent. */
export interface AgentSpec extends AgentProfile {
  connection: Connection;
  /** For one call. Absent: the adapter's own default. */
  timeoutMs?: number;
  /** The configuration's folder: a command's working directory, and the base of paths in settings. */
  directory: string;
}

/** What an adapter knows of the run that it serves. */
export interface AdapterContext extends Pick<RunRequest, "replies" | "concurrency"> {
  runId: string;
  signal: AbortSignal;
}
