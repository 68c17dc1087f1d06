import { onceEach } from "../base/once-each.js";
import type { Dimension } from "../policy/dimensions.js";
import { type Edit, editKey } from "../policy/edits/edit.js";
import type { Condition } from "./finding.js";

/** Why a case mismatches. Each cause becomes one finding. `agent` is a place in the comparison. */
export type Cause =
  | { kind: "question"; dimension: Dimension }
  /** A property, or a failure such as a crash. */
  | { kind: "violation"; agent: number; property: string }
  | { kind: "ruling"; agent: number; dimension: Dimension }
  | { kind: "pin"; agent: number; rulingId: string }
  /** With no `conditions` it gathers whatever no known trigger covers. An `edit` says what the agent does. */
  | { kind: "unexplained"; agent: number | undefined; subject: string; conditions: Condition[]; edit?: Edit }
  | { kind: "unstable"; agent: number };

export type Unexplained = Extract<Cause, { kind: "unexplained" }>;

export const FLOATING_POINT = "floating-point";
/** The subject of amounts that the agents agree on and no policy gives. */
export const SHARED = "shared";
/** Marks the mismatch of a case that a house rule holds, as against a pinned one. */
export const HOUSE_RULE = "house-rule";
/** Stands for all the fields whose names come and go with the case. */
export const ANY_FIELD = "*";

export const isShared = (cause: Cause) => cause.kind === "unexplained" && cause.subject === SHARED;

export const causeKey = onceEach((cause: Cause): string => {
  const { kind, agent, dimension, property, rulingId, subject, conditions, edit } = cause as Record<string, unknown>;
  const trigger = (conditions as Condition[] | undefined)?.map(({ name, value }) => `${name}=${value}`).sort();
  return JSON.stringify([kind, agent, dimension ?? property ?? rulingId ?? subject, trigger, editKey(edit as Edit)]);
});

/** One cause on one case. */
export interface Mismatch {
  cause: Cause;
  /** Minor units that the customer gains by it; negative when the customer loses. */
  gap: number;
  /** How far off it is, where that is more than anybody gains, as in books that don't balance. */
  size?: number;
  /** The parts of the answer in which it shows. */
  ways?: string[];
  /** The agent gave no ledger, and `message` is its error. */
  isError?: boolean;
  /** It only follows from this other cause. */
  symptomOf?: Cause;
  /** What went wrong, where the cause doesn't say it all. */
  message?: string;
  /** The edit that gives the answer, even where the cause is an earlier finding that has none. */
  edit?: Edit;
  /** For a ruling: the value that the agent acted on in this case, where that isn't its usual one. */
  answer?: string;
  /** In a life, the instant at which it first shows. */
  at?: number;
}
