import type { Entry } from "../billing/entry.js";
import type { Role } from "../cases/request.js";
import type { Condition } from "../checks/finding.js";
import type { Dimension } from "../policy/dimensions.js";
import type { Scenario } from "../world/observation.js";

/** How far an accepted finding may grow before it fails again. */
export interface Ceiling {
  /** Share of cases, from 0 to 1. */
  rate: number;
  /** The gap on one case, in minor units. */
  amount?: number;
  /** The gap on one case, as a share of the plan's price. */
  share?: number;
}

export type RulingBody =
  /** Answers a question. A role that is left out is not ruled on. */
  | { kind: "decision"; dimension: Dimension; values: Partial<Record<Role, string>> }
  /** Tolerates one finding until an instant. An unexplained one carries what recognises it. */
  | {
      kind: "acceptance";
      findingId: string;
      until: string;
      ceiling: Ceiling;
      recognisedBy?: { agent?: string; subject: string; conditions: Condition[] };
    }
  /** The right entries for the example, in the standard chart. */
  | { kind: "pin"; example: Scenario; expected: Partial<Record<Role, Entry[]>> }
  /** Only retires the rulings that it supersedes. */
  | { kind: "withdrawal" };

/** One record of an append-only log. */
export type Ruling = {
  id: string;
  author: string;
  reason: string;
  at: string;
  supersedes: string[];
  /** Absent: it covers every comparison. */
  comparison?: string;
  /** The finding that it was made on. */
  findingId?: string;
  /** Joins the regression set, which every run replays first. */
  example?: Scenario;
  /** The version of each agent's chart when it was made. */
  chartVersions?: Record<string, string>;
} & RulingBody;
