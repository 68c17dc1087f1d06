import type { Fault, StepFault } from "./fault-schedule.js";
import { processor, processorModes, upTo } from "./fault-space.js";
import type { Counts } from "./injector.js";

/** `operation` and `webhook` count the most calls that such a handler makes in one go. */
export type Steps = keyof Counts | "operation" | "webhook";

export interface Placing {
  steps: Steps;
  faultsAt(at: number): Fault[];
  /** The steps are counted in a pass under this fault, since an undo has steps that no other pass makes. */
  under?: Fault;
}

const crash = (at: number): Fault => ({ kind: "crash", mode: "after", at });
const error = (mode: "write" | "reply" | "read"): Placing => ({
  steps: mode === "read" ? "read" : "write",
  faultsAt: (at) => [{ kind: "error", mode, at }],
});
const crashUnder = (under: Fault): Placing => ({ steps: "write", under, faultsAt: (at) => [under, crash(at)] });
/** The first waits before this call until the second has finished, so no gap between a check and a write is missed. */
const overtaken = (kind: "double-submit" | "overlap" | "race"): Placing => ({
  steps: kind === "race" ? "webhook" : "operation",
  faultsAt: (at) => [{ kind, mode: "overtake", headStart: at - 1 }],
});

/** Races come last: one that meets a lock waits out `patienceMs`, and a module's search has a time limit. */
export const placings = {
  crash: { steps: "write", faultsAt: (at) => [crash(at)] },
  "crash-and-wait": { steps: "write", faultsAt: (at) => [crash(at), { kind: "long-wait" }] },
  write: error("write"),
  reply: error("reply"),
  read: error("read"),
  delay: { steps: "event", faultsAt: (at) => [{ kind: "delay", at }] },
  ...Object.fromEntries(
    processorModes.map((mode): [string, Placing] => [
      mode,
      { steps: "processor", faultsAt: (at) => [processor(mode, at)] },
    ]),
  ),
  "crash-after-refusal": crashUnder(processor("invalid", "update_subscription")),
  "crash-after-decline": crashUnder({ kind: "decline" }),
  "double-submit": overtaken("double-submit"),
  overlap: overtaken("overlap"),
  race: overtaken("race"),
} as Record<StepFault, Placing>;

export const stepFaults = Object.keys(placings) as StepFault[];

/** The schedules that put this sort of fault at each of so many steps. */
export const schedulesAtEachStep = (sort: StepFault, count: number): Fault[][] =>
  upTo(count).map((at) => placings[sort].faultsAt(at));
