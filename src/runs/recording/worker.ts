/** A process that generates cases, calls module agents, packs and judges, so that nothing crosses a pipe per call. */
import { loadLocalAgent } from "../../adapters/module/local.js";
import type { AgentSpec } from "../../adapters/spec.js";
import type { Lens } from "../../checks/lens.js";
import { Tallier, type Tally, type TallyOptions } from "../../checks/tally.js";
import type { Agent, Call } from "../../observations/agent.js";
import type { Observation, Recorded, Scenario } from "../../observations/observation.js";
import { ChunkWriter, unpackChunk } from "../../store/pack.js";
import { callFor, nextAttemptId } from "../calling/call.js";
import { type CasePlan, generateScenarios } from "./generated.js";
import { Pace } from "./pace.js";

export interface Setup {
  specs: AgentSpec[];
  plan: CasePlan & { trials: number };
  /** Calls in flight. */
  batchMax: number;
  /** Cases in hand at once, while the agents wait on nothing. */
  sliceMin: number;
  timeoutMs: number;
}

export interface Job {
  first: number;
  count: number;
  /** A stored chunk, to be judged again. Without it the cases are recorded. */
  data?: Buffer;
  /** The cases to record, as a chunk. Without it they are generated. */
  given?: Buffer;
  /** Sent only when it has changed. */
  lens?: Lens;
  /** Absent when the user's own properties keep the judging in the main process. */
  judging?: Omit<TallyOptions, "own">;
}

export interface Done {
  data?: Buffer;
  tally?: Tally;
}

const HEARTBEAT_MS = 100;
let lastSentMs = 0;
let lens: Lens | undefined;

function send(message: Done | "alive"): void {
  lastSentMs = performance.now();
  process.send?.(message);
}

async function record({ specs, plan, batchMax, timeoutMs }: Setup, agents: Agent[], scenarios: Scenario[]) {
  const recorded = scenarios.map(
    (scenario): Recorded => ({
      case: scenario.case,
      schedule: scenario.schedule,
      observations: new Array(agents.length),
    }),
  );
  for (const [place, agent] of agents.entries()) {
    const spec = specs[place] as AgentSpec;
    // It keeps its own books, which two workers would reset under each other.
    if (agent.inFlightMax === 1) process.exit(1);
    const size = Math.min(batchMax, agent.batchMax);
    const answers: Observation[] = [];
    const total = recorded.length * plan.trials;
    while (answers.length < total) {
      const calls: Call[] = [];
      for (let next = answers.length; next < total && calls.length < size; next++) {
        const scenario = recorded[Math.floor(next / plan.trials)] as Recorded;
        calls.push(callFor(spec, scenario, next % plan.trials, nextAttemptId()));
      }
      const startedMs = performance.now();
      for (const observation of await agent.run(calls)) {
        // Retries and blame are the main process's work: leaving hands it the chunk.
        if (observation.outcome === "unavailable") process.exit(1);
        answers.push(observation);
      }
      const nowMs = performance.now();
      if (nowMs - startedMs > timeoutMs) process.exit(1);
      if (nowMs - lastSentMs > HEARTBEAT_MS) send("alive");
    }
    for (let index = 0; index < recorded.length; index++) {
      (recorded[index] as Recorded).observations[place] = answers.slice(index * plan.trials, (index + 1) * plan.trials);
    }
  }
  return recorded;
}

async function work(
  setup: Setup,
  agents: Agent[],
  pace: Pace,
  { first, count, data, given, judging }: Job,
): Promise<Done> {
  const tallier = judging && new Tallier(lens as Lens, { ...judging, own: [] });
  if (data) return { tally: tallier?.add(first, unpackChunk(data)).tally };
  const writer = new ChunkWriter(count);
  const givenCases = given && unpackChunk(given);
  for (let next = first; next < first + count; ) {
    const size = Math.min(pace.cases, first + count - next);
    const scenarios = givenCases?.splice(0, size) ?? generateScenarios(setup.plan, next, size);
    const cases = await pace.keep(() => record(setup, agents, scenarios));
    writer.add(cases);
    tallier?.add(next, cases);
    next += cases.length;
  }
  return { data: writer.finish(), tally: tallier?.tally };
}

process.once("message", (setup: Setup) => {
  const loading = Promise.all(setup.specs.map((spec) => loadLocalAgent(spec)));
  const pace = new Pace(setup.sliceMin, setup.batchMax);
  let queue: Promise<unknown> = loading;
  process.on("message", (job: Job) => {
    queue = queue.then(async () => {
      if (performance.now() - lastSentMs > HEARTBEAT_MS) send("alive");
      lens = job.lens ?? lens;
      send(await work(setup, await loading, pace, job));
    });
  });
});
process.on("disconnect", () => process.exit());
