import type { Fault, ProcessorMode } from "./fault-schedule.js";

export const upTo = (length: number) => Array.from({ length }, (_, index) => index + 1);
export const writes = upTo(16);
export const processorModes = ["timeout", "500", "invalid", "down", "hang", "502"] as const;
export const signatureModes = ["forged", "missing", "tampered", "stale", "retired", "rotating"] as const;
export const interleavings = ["lockstep", "overtake"] as const;
export const routes = ["onward", "back", "back-and-forth"] as const;

/** At this count of the processor's calls, or at the first call of this tool. */
export const processor = (mode: ProcessorMode, place: number | string): Fault =>
  typeof place === "number" ? { kind: "processor", mode, at: place } : { kind: "processor", mode, call: place };
const restart = (mode: "before-events" | "after-events"): Fault => ({ kind: "restart", mode });
/** The agent dies just after this call, and is asked again with nothing left in memory. */
export const diesAfter = (call: string): Fault[] => [{ kind: "crash", mode: "after", call }, restart("before-events")];
export const replayAfterRestart: Fault[] = [{ kind: "replay", mode: "later" }, restart("after-events")];

const tellingFaults: Fault[] = [
  processor("timeout", 1),
  { kind: "signature", mode: "forged" },
  { kind: "replay", mode: "later" },
  { kind: "race", mode: "lockstep", headStart: 0 },
  { kind: "late-payment" },
  { kind: "repeat", mode: "later" },
  processor("down", 1),
  { kind: "shuffle", order: 0 },
  { kind: "decline" },
  { kind: "second-operation" },
  { kind: "denial" },
  { kind: "redelivery", mode: "error", write: 1 },
  { kind: "redelivery", mode: "crash", write: 2 },
  { kind: "lost" },
  { kind: "early" },
  { kind: "double-submit", mode: "lockstep", headStart: 0 },
  { kind: "repeat", mode: "next-day" },
  { kind: "replay", mode: "next-day" },
  { kind: "replay", mode: "at-once" },
  { kind: "long-wait" },
];

/** One of each sort, so that even a short run puts every property to the test. */
export const mostTelling: Fault[][] = [
  ...tellingFaults.map((fault) => [fault]),
  replayAfterRestart,
  diesAfter("create_refund"),
  [{ kind: "outside-refund" }, { kind: "replay", mode: "at-once" }],
];

const atEachStep: Fault[] = [
  ...signatureModes.slice(1).map((mode): Fault => ({ kind: "signature", mode })),
  ...upTo(3)
    .flatMap((at) => processorModes.map((mode) => processor(mode, at)))
    .slice(1),
  ...writes.flatMap((at): Fault[] => [
    { kind: "crash", mode: "after", at },
    { kind: "error", mode: "write", at },
  ]),
  ...upTo(4).map((at): Fault => ({ kind: "delay", at })),
  ...upTo(3).flatMap((headStart) =>
    interleavings.flatMap((mode): Fault[] => [
      { kind: "race", mode, headStart },
      { kind: "double-submit", mode, headStart: headStart * 2 - 1 },
    ]),
  ),
  ...writes.map((at): Fault => ({ kind: "error", mode: "reply", at })),
  { kind: "pending" },
  ...tellingFaults.filter(({ kind }) => ["early", "lost", "denial", "second-operation"].includes(kind)),
  ...upTo(10).map((at): Fault => ({ kind: "error", mode: "read", at })),
];

/** Faults that can do no harm alone, each with one that gives it the chance. */
const tellingPairs: Fault[][] = [
  ...upTo(8).map((at): Fault[] => [{ kind: "crash", mode: "after", at }, { kind: "long-wait" }]),
  ...upTo(3).flatMap((at) =>
    (["down", "invalid"] as const).map((mode): Fault[] => [processor(mode, 1), { kind: "outside-write", at }]),
  ),
  [{ kind: "repeat", mode: "later" }, restart("after-events")],
  [{ kind: "late-payment" }, restart("after-events")],
  [processor("timeout", 1), restart("before-events")],
  diesAfter("post_entries"),
];

/** The two changes of an `overlap`, one after the other. */
export const inARow: Fault = { kind: "next-change", mode: "onward" };

const backAndForth: Fault[] = [{ kind: "next-change", mode: "back-and-forth" }];
const twinEvents: Fault[] = [{ kind: "twin-events" }];
const failureReplayed: Fault[] = [{ kind: "refund-fails" }, { kind: "replay", mode: "at-once" }];
const failureRaced: Fault[] = [{ kind: "refund-fails" }, { kind: "race", mode: "lockstep", headStart: 0 }];

/** More than one operation, and what a processor says after the first word on a payment. */
export const beyondOneOperation: Fault[][] = [
  backAndForth,
  [{ kind: "overlap", mode: "overtake", headStart: 1 }],
  [{ kind: "resubscribe" }],
  failureReplayed,
  twinEvents,
  [inARow],
  [{ kind: "same-second" }],
  [{ kind: "overlap", mode: "lockstep", headStart: 0 }],
  [{ kind: "same-second" }, { kind: "shuffle", order: 0 }],
];

export const eachStep: Fault[] = [{ kind: "each-step" }];

/** These need money to move one way, so they go to opening cases that are upgrades (11, 24, 50) or downgrades. */
const aimed: Record<number, Fault[]> = {
  11: backAndForth,
  24: twinEvents,
  49: failureReplayed,
  50: eachStep,
  51: failureRaced,
  52: backAndForth,
  53: eachStep,
};

const inOrder = [...mostTelling, ...atEachStep.map((fault) => [fault]), ...tellingPairs, ...beyondOneOperation];

export const systematicFaults: Fault[][] = [
  ...inOrder.map((faults, index) => aimed[index] ?? faults),
  ...inOrder.filter((_, index) => index in aimed),
];

/** The same schedules, with each in the place that it had in 0.1.0. Add only to the end of `inOrder`. */
export const inStoredOrder: Fault[][] = [...inOrder, ...Object.values(aimed)];
