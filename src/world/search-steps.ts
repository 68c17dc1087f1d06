import { placings, type Steps, schedulesAtEachStep, stepFaults } from "./each-step.js";
import type { Fault, StepFault } from "./fault-schedule.js";
import type { PlayOptions } from "./handlers.js";
import type { Observation } from "./observation.js";
import type { Pass } from "./pass.js";

const countIn = ({ stage, world }: Pass, steps: Steps) =>
  steps === "operation" || steps === "webhook" ? stage.mostCalls[steps] : world.injector.counts[steps];

/** The schedules that an `each-step` fault stands for. `playUnder` gives undefined for a fault that never arose. */
export async function schedulesForSteps(
  only: StepFault | undefined,
  rehearsal: Pass,
  playUnder: (fault: Fault, name: string) => Promise<Pass | undefined>,
): Promise<Fault[][]> {
  const schedules: Fault[][] = [];
  for (const sort of only ? [only] : stepFaults) {
    const { steps, under } = placings[sort];
    const pass = under ? await playUnder(under, sort) : rehearsal;
    if (pass) schedules.push(...schedulesAtEachStep(sort, countIn(pass, steps)));
  }
  return schedules;
}

/** Plays these schedules in turn, and gives the first that breaks a property, or else the last that was played. */
export async function searchSteps(
  schedules: Fault[][],
  observe: (faults: Fault[], name: string) => Promise<Observation>,
  { breaks, hasTime }: NonNullable<PlayOptions["search"]>,
): Promise<Observation | undefined> {
  for (const [index, faults] of schedules.entries()) {
    const tried = index + 1;
    const observation = await observe(faults, `step${tried}`);
    if (await breaks(observation)) return observation;
    if (tried < schedules.length && hasTime?.() !== false) continue;
    const rest = tried < schedules.length ? `. Raise timeoutMs to try the other ${schedules.length - tried}` : "";
    observation.trace?.timeline.push({
      kind: "note",
      text: `This was the last of ${tried} schedules that held${rest}`,
    });
    return observation;
  }
  return undefined;
}
