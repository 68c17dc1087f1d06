import * as z from "zod";
import { faultKinds } from "./fault-kinds.js";
import { keptParts } from "./holdings.js";

export const worldSettings = z.strictObject({
  /** In minor units. Absent: there is no gate, and the property is not tested. */
  approvalThreshold: z.int().nonnegative().optional(),
  /** For a service that reads its secret from its own settings. Only ever a test value. */
  webhookSecret: z.string().min(1).optional(),
  /** An operation that fails must leave no metered usage. */
  failuresAreFree: z.boolean().optional(),
  /** The agent answers for refunds that are made at the processor by others, and must book them. */
  booksOutsideRefunds: z.boolean().optional(),
  /** What the agent must write on every case. Absent: whatever it is seen to write. */
  keeps: z.array(z.enum(keptParts)).optional(),
  /** Faults that this agent is spared. */
  without: z.array(z.enum(faultKinds)).optional(),
  /** How long a concurrent copy may be silent before it is taken to be waiting for the other. */
  patienceMs: z.int().positive().max(60_000).optional(),
});

export type WorldSettings = z.infer<typeof worldSettings>;
