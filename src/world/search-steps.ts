import type { Fault } from "./fault-schedule.js";
import type { PlayOptions } from "./handlers.js";
import type { Observation } from "./observation.js";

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
