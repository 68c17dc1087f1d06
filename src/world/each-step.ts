import type { Fault, StepFault } from "./fault-schedule.js";
import { processor, processorModes, upTo } from "./fault-space.js";
import type { Counts } from "./injector.js";

type Placing = [steps: keyof Counts, faultsAt: (at: number) => Fault[]];

const crash = (at: number): Fault => ({ kind: "crash", mode: "after", at });

const placings = {
  crash: ["write", (at) => [crash(at)]],
  "crash-and-wait": ["write", (at) => [crash(at), { kind: "long-wait" }]],
  write: ["write", (at) => [{ kind: "error", mode: "write", at }]],
  reply: ["write", (at) => [{ kind: "error", mode: "reply", at }]],
  read: ["read", (at) => [{ kind: "error", mode: "read", at }]],
  delay: ["event", (at) => [{ kind: "delay", at }]],
  ...Object.fromEntries(processorModes.map((mode) => [mode, ["processor", (at: number) => [processor(mode, at)]]])),
} as Record<StepFault, Placing>;

export const stepFaults = Object.keys(placings) as StepFault[];

/** The schedules that an `each-step` fault stands for, given how many steps of each sort there are. */
export function schedulesAtEachStep(only: StepFault | undefined, countOf: (steps: keyof Counts) => number): Fault[][] {
  return (only ? [only] : stepFaults).flatMap((sort) => {
    const [steps, faultsAt] = placings[sort];
    return upTo(countOf(steps)).map(faultsAt);
  });
}
