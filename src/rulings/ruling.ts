import type { Entry } from "../billing/entry.js";
import type { Role } from "../cases/request.js";
import type { Ceiling, Condition, Witness } from "../checks/finding.js";
import type { Dimension } from "../policy/dimensions.js";
import type { Scenario } from "../world/observation.js";

/** How an unexplained or a shared finding is told from others of its agent. */
export interface Recognition {
  agent?: string;
  subject: string;
  conditions: Condition[];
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
      recognisedBy?: Recognition;
    }
  /** Says whether a departure from every policy is a house rule. If it is, the agents are held to the witnesses. */
  | {
      kind: "behaviour";
      findingId: string;
      intended: boolean;
      recognisedBy: Recognition;
      ceiling: Ceiling;
      witnesses: Witness[];
    }
  /** The right entries for the example, in the standard chart, and the right charge where they have none. */
  | { kind: "pin"; example: Scenario; expected: Partial<Record<Role, Entry[]>>; charge?: number }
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

export type RulingOf<Kind extends Ruling["kind"]> = Extract<Ruling, { kind: Kind }>;
