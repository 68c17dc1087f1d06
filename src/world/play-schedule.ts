import { describeFault } from "./fault-kinds.js";
import type { Fault } from "./fault-schedule.js";
import { inARow } from "./fault-space.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import { placeFaults } from "./injector.js";
import { laterChanges, rehearseLater } from "./later-changes.js";
import type { Observation } from "./observation.js";
import { Pass, type PassPlan } from "./pass.js";
import { schedulesForSteps, searchSteps } from "./search-steps.js";
import { suits } from "./suits.js";
import type { Trace } from "./trace.js";

type Traced = Observation & { trace: Trace };

/** Approvals are left out, since they hold the time. */
const sameEnding = (first: Pass, second: Pass) =>
  JSON.stringify({ ...first.state, approvals: undefined }) ===
  JSON.stringify({ ...second.state, approvals: undefined });

/** Plays the pass under a schedule's faults, and the further passes that it takes to judge that one. */
export async function playSchedule(
  handlers: Handlers,
  options: PlayOptions,
  rehearsal: Pass,
  scheduled: Fault[],
  observationOf: (pass: Pass) => Traced,
): Promise<Observation> {
  const { request, attemptId } = rehearsal.world.first;
  const { search } = options;
  const suitsAgent = (fault: Fault) => suits(fault, handlers, options, rehearsal);
  // An agent may remember what it did for an attempt's id, so no two passes share one.
  function play(name: string, plan: Partial<PassPlan>): Promise<Pass> {
    const plain = { request, attemptId: `${attemptId}-${name}`, faults: [], recording: false };
    return new Pass(handlers, options, { ...plain, ...plan }).play();
  }

  /** An overlap has the same further change wherever the two requests meet. */
  const rehearsed = new Map<string, Promise<Pass[]>>();
  function laterFor(fault: Fault | undefined): Promise<Pass[]> | [] {
    if (fault?.kind !== "next-change" && fault?.kind !== "overlap") return [];
    const { kind } = fault;
    const passes =
      rehearsed.get(kind) ?? rehearseLater(fault, rehearsal, (request, name) => play(`${kind}-${name}`, { request }));
    rehearsed.set(kind, passes);
    return passes;
  }

  async function observe(placed: Fault[], name: string): Promise<Observation> {
    const faults = placed.filter(suitsAgent);
    const later = await laterFor(faults[0]);
    const pass = await play(name, { faults, recording: true, rehearsal, later });
    const { injector, timeline } = pass.world;
    for (const fault of placed) {
      if (!injector.met(fault)) timeline.add("note", `This fault never arose: ${describeFault(fault)}`);
    }
    const observation = observationOf(pass);
    const { trace } = observation;
    if (later.length > 0) trace.later = laterChanges(pass, later);
    if (injector.has("restart") && !sameEnding(pass, rehearsal)) {
      const others = faults.filter(({ kind }) => kind !== "restart");
      if (!sameEnding(pass, await play("unrestarted", { faults: others, rehearsal }))) trace.restartMattered = true;
    }
    if (!injector.has("overlap") || !(await search?.breaks(observation))) return observation;
    // If the two changes also go wrong one after the other, the overlap is not the cause.
    const control = await observe([inARow], "in-a-row");
    return (await search?.breaks(control)) ? control : observation;
  }

  async function playUnder(fault: Fault, name: string): Promise<Pass | undefined> {
    const pass = suitsAgent(fault) ? await play(name, { faults: [fault], rehearsal }) : undefined;
    return pass?.world.injector.met(fault) ? pass : undefined;
  }

  async function atEachStep(): Promise<Observation | undefined> {
    const [fault] = scheduled;
    if (fault?.kind !== "each-step" || !search || !suitsAgent(fault)) return undefined;
    const schedules = await schedulesForSteps(fault.mode, rehearsal, playUnder);
    return searchSteps(
      schedules.filter((faults) => faults.every(suitsAgent)),
      observe,
      search,
    );
  }

  return (await atEachStep()) ?? observe(placeFaults(scheduled, rehearsal.world.injector.counts), "faults");
}
