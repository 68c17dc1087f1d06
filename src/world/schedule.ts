import { type Case, planTotal } from "../cases/case.js";
import { schedulesAtEachStep, stepFaults } from "./each-step.js";
import { describeFault } from "./fault-kinds.js";
import type { Fault, FaultSchedule } from "./fault-schedule.js";
import { inARow, inStoredOrder, systematicFaults } from "./fault-space.js";
import { sampleFaults } from "./sampled-faults.js";

/**
 * The schedule of case `index`, from 0. The systematic ones come first, and are the same for every seed. Given the
 * case, the rest make the most of the few cases that charge the card.
 */
export function scheduleAt(seed: number, index: number, aimedAt?: Case): FaultSchedule {
  const isUpgrade = aimedAt !== undefined && planTotal(aimedAt.newPlan) > planTotal(aimedAt.plan);
  return { faults: systematicFaults[index] ?? sampleFaults(seed, index, isUpgrade) };
}

/** The same for a recording or a model's replies, which are found by their schedule and outlive a release. */
export function storedScheduleAt(seed: number, index: number, aimedAt?: Case): FaultSchedule {
  const faults = inStoredOrder[index];
  return faults ? { faults } : scheduleAt(seed, index, aimedAt);
}

const below = (value: number, from: number) => Array.from({ length: value - from }, (_, index) => from + index);
const EVENTS_TRIED = 5;
const STEPS_TRIED = 100;

function simplerFaults(fault: Fault): Fault[] {
  const simpler: Fault[] = [];
  if ("at" in fault && fault.at !== undefined) simpler.push(...below(fault.at, 1).map((at) => ({ ...fault, at })));
  else if (["signature", "replay", "race", "early", "lost"].includes(fault.kind)) {
    simpler.push(...below(EVENTS_TRIED + 1, 1).map((at) => ({ ...fault, at })));
  }
  if ("headStart" in fault) simpler.push(...below(fault.headStart, 0).map((headStart) => ({ ...fault, headStart })));
  if (fault.kind === "shuffle")
    simpler.push(...below(EVENTS_TRIED + 1, 1).map((at) => ({ kind: "delay" as const, at })));
  if ((fault.kind === "replay" || fault.kind === "repeat") && fault.mode === "next-day") {
    simpler.push({ ...fault, mode: "later" });
  }
  if (fault.kind === "next-change" && fault.mode === "back-and-forth") simpler.push({ ...fault, mode: "back" });
  if (fault.kind === "overlap") simpler.unshift(inARow);
  if (fault.kind === "each-step" && !fault.mode) simpler.push(...stepFaults.map((mode) => ({ ...fault, mode })));
  return simpler;
}

/** Simplest first: no faults, one fault fewer, then one fault made earlier or narrower. Following them always ends. */
export function simplerSchedules({ faults }: FaultSchedule): FaultSchedule[] {
  const fewer = faults.map((_, dropped) => faults.toSpliced(dropped, 1));
  const simpler = faults.flatMap((fault, index) => simplerFaults(fault).map((other) => faults.with(index, other)));
  const [first] = faults;
  const oneStep = first?.kind === "each-step" && first.mode ? schedulesAtEachStep(first.mode, STEPS_TRIED) : [];
  return [...(faults.length > 1 ? [[]] : []), ...fewer, ...simpler, ...oneStep].map((faults) => ({ faults }));
}

/** One sentence for each fault. */
export function describeSchedule({ faults }: FaultSchedule): string[] {
  return faults.map(describeFault);
}
