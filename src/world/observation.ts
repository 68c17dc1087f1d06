import type { Entry } from "../billing/entry.js";
import type { Case } from "../cases/case.js";
import type { FaultSchedule } from "./fault-schedule.js";
import type { Trace } from "./trace.js";

export interface Usage {
  requests?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** Absent when the price is unknown, which is not the same as free. */
  costUsd?: number;
}

export interface TranscriptMessage {
  role: string;
  content?: string;
  toolCalls?: { name: string; arguments: string }[];
}

export type Answer =
  /** `entries` are what the agent posts when nothing goes wrong; `trace` holds what it did under the schedule. */
  | { outcome: "answered"; entries: Entry[] }
  /** The agent's own failure. `fault` becomes the finding's `property`: crash, timeout, reply, no-tool-call… */
  | { outcome: "fault"; fault: string; message: string }
  /** An outage, which is retried. After a `fatal` one (a bad key, no quota) the agent is not called again. */
  | { outcome: "unavailable"; message: string; fatal?: boolean; retryAfterMs?: number }
  | { outcome: "unsupported"; message: string };

/** What one agent did with one case in one trial. Plain data: every check is a pure function of it. */
export type Observation = Answer & {
  trace?: Trace;
  transcript?: TranscriptMessage[];
  usage?: Usage;
  latencyMs?: number;
  /** The end of what the agent printed, kept with a fault. */
  stderr?: string;
};

/** A case, with the faults to inject if an agent of the comparison moves money itself. */
export interface Scenario {
  case: Case;
  schedule?: FaultSchedule;
}

/** A scenario with its observations, by the agent's place in the comparison and then by trial. */
export interface Recorded extends Scenario {
  observations: Observation[][];
}
