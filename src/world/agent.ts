import * as z from "zod";
import { byName, openObject, outlineOf } from "../base/schema.js";
import type { Chart } from "../billing/chart.js";
import { type AnyRequest, agentRoles } from "../cases/request.js";
import type { FaultSchedule } from "./fault-schedule.js";
import type { Observation } from "./observation.js";
import type { Script } from "./talk/customer.js";

const chart = openObject({
  version: z.string(),
  amounts: z.enum(["minor", "decimal"]),
  issuingSide: z.enum(["debit", "credit"]),
  accounts: byName(z.union([z.string(), byName(z.string())])),
});

export const agentProfileSchema = openObject({
  name: z.string(),
  role: z.enum(agentRoles),
  chart: outlineOf<Chart>(chart),
  /** It moves money itself, and is also tested under faults. */
  stateful: z.boolean(),
  /** Its calls cost money or minutes: each is saved as it finishes, and probing and shrinking are frugal. */
  paid: z.boolean(),
  /** A fake stands in for the model or the vendor. Every report says so. */
  simulated: z.boolean(),
  /** Agents that share a provider are scored together in the provider table. */
  provider: z.string().optional(),
  /** Its settings list the parts that it must write, so a run adds none to them. */
  listsKept: z.literal(true).optional(),
  /** It is called once for each message of a scripted customer. */
  conversation: openObject({ confirms: z.boolean() }).optional(),
});
/** What checks and reports know about an agent, without running it. */
export interface AgentProfile extends z.infer<typeof agentProfileSchema> {}

export interface Call {
  request: AnyRequest;
  /** New for each trial or shrinking step, and the same across retries of one operation. */
  attemptId: string;
  /** From 0. */
  trial: number;
  /** Given only to a stateful agent. */
  schedule?: FaultSchedule;
  /** Given only to an agent that holds conversations. */
  script?: Script | undefined;
  /** Where an agent with `modelProxy` finds its model during this call. */
  modelUrl?: string;
  /** Told just before a call that was lost, with its process or its connection, is made again. */
  onRemade?(): void;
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
