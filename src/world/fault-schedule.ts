import type { Case } from "../cases/case.js";

/** `invalid` and `down` last: every later call of that tool fails too. The last two come after the commit. */
export type ProcessorMode = "500" | "invalid" | "hang" | "down" | "timeout" | "502";
export type BadSignature = "forged" | "missing" | "tampered" | "stale" | "retired";
/** `next-day` is past the life of an idempotency key. */
export type Gap = "at-once" | "later" | "next-day";
/** After its head start, the first copy takes turns with the second, or waits for it to finish. */
export type Interleaving = "lockstep" | "overtake";

/** After a change from A to B: on to a third plan, back to A, or back to A and then to B again. */
export type Route = "onward" | "back" | "back-and-forth";
/** The sorts of fault that `each-step` puts at every step. */
export type StepFault =
  | ("crash" | "crash-and-wait" | "crash-after-refusal" | "crash-after-decline")
  | ("write" | "reply" | "read" | ProcessorMode)
  | ("delay" | "double-submit" | "overlap" | "race");

/** Which call a fault hits: the one at this count, or the first call of this tool. */
export type Place = { at: number } | { call: string };

/**
 * `at` counts from 1, over the processor's writes, all writes, all reads or the events, as the kind has it. A fault of
 * delivery with no `at` hits every event. A fault that is alone in its schedule wraps around when the agent makes
 * fewer calls, so that it always happens.
 */
export type Fault =
  | ({ kind: "processor"; mode: ProcessorMode } & Place)
  | ({ kind: "crash"; mode: "before" | "after" } & Place)
  /** After the first attempt, a process that remembers nothing takes over: before its events arrive, or after. */
  | { kind: "restart"; mode: "before-events" | "after-events" }
  | { kind: "error"; mode: "write" | "reply" | "read"; at: number }
  | { kind: "outside-write"; at: number }
  | { kind: "signature"; mode: BadSignature | "rotating"; at?: number }
  | { kind: "replay"; mode: Gap; at?: number }
  | { kind: "race"; mode: Interleaving; headStart: number; at?: number }
  /** The first delivery of each event is cut short before that write of its handler. */
  | { kind: "redelivery"; mode: "error" | "crash"; write: number }
  | { kind: "delay"; at: number }
  | { kind: "early" | "lost"; at?: number }
  /** `order` numbers one permutation of the events. */
  | { kind: "shuffle"; order: number }
  | { kind: "repeat"; mode: Exclude<Gap, "at-once"> }
  | { kind: "double-submit"; mode: Interleaving; headStart: number }
  | { kind: "overlap"; mode: Interleaving; headStart: number }
  | { kind: "next-change"; mode: Route }
  /** Stands for many schedules: one for each step that the agent makes, and each sort of fault unless one is named. */
  | { kind: "each-step"; mode?: StepFault }
  | { kind: "resubscribe" | "same-second" | "twin-events" | "refund-fails" }
  | { kind: "decline" | "pending" | "denial" | "late-payment" | "long-wait" | "outside-refund" | "second-operation" };

export type FaultKind = Fault["kind"];

/** The faults that the world injects into one case. Plain data, so that it is stored and replayed with the case. */
export interface FaultSchedule {
  faults: Fault[];
}

/** A case of a cases file, which may name its own faults. */
export type CaseWithFaults = Case & Partial<FaultSchedule>;
