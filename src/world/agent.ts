import type { Chart } from "../billing/chart.js";
import type { AgentRequest, Role } from "../cases/request.js";
import type { FaultSchedule } from "./fault-schedule.js";
import type { Observation } from "./observation.js";

/** What checks and reports know about an agent, without running it. */
export interface AgentProfile {
  name: string;
  role: Role;
  chart: Chart;
  /** It moves money itself, and is also tested under faults. */
  stateful: boolean;
  /** Its calls cost money or minutes: each is saved as it finishes, and probing and shrinking are frugal. */
  paid: boolean;
  /** A fake stands in for the model or the vendor. Every report says so. */
  simulated: boolean;
  /** Agents that share a provider are scored together in the provider table. */
  provider?: string;
  /** Its settings list the parts that it must write, so a run adds none to them. */
  listsKept?: true;
}

export interface Call {
  request: AgentRequest;
  /** New for each trial or shrinking step, and the same across retries of one operation. */
  attemptId: string;
  /** From 0. */
  trial: number;
  /** Given only to a stateful agent. */
  schedule?: FaultSchedule;
}

/** A running agent, as every adapter yields it. */
export interface Agent {
  /** The most calls to put in one batch. They may all be in flight at once. */
  readonly batchMax: number;
  /** The most calls to have in flight over all batches, unless the user sets the concurrency. */
  readonly inFlightMax: number;
  /**
   * One observation for each call, in order. Whatever the agent does is an observation: this rejects only with a
   * `UsageError`, when the agent is wired wrongly, or once the run's signal is aborted.
   */
  run(calls: Call[]): Promise<Observation[]>;
  /** Leaves no process, socket or timer behind. */
  close(): Promise<void>;
}
