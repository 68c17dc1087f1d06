/** A process that generates cases, calls module agents, packs and judges, so that nothing crosses a pipe per call. */
import { loadLocalAgent } from "../../adapters/module/local.js";
import type { AgentSpec } from "../../adapters/spec.js";
import type { Lens } from "../../checks/lens.js";
import { Tallier, type Tally, type TallyOptions } from "../../checks/tally.js";
import { ChunkWriter, unpackChunk } from "../../store/pack.js";
import type { Agent, Call } from "../../world/agent.js";
import type { Observation, Recorded, Scenario } from "../../world/observation.js";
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

/** Every trial of every scenario, in that order. */
function callsFor(spec: AgentSpec, scenarios: Scenario[], trials: number): Call[] {
  const calls: Call[] = [];
  for (const scenario of scenarios) {
    for (let trial = 0; trial < trials; trial++) calls.push(callFor(spec, scenario, trial, nextAttemptId()));
  }
  return calls;
}

const isOutage = ({ outcome }: Observation) => outcome === "unavailable";

async function answersOf({ batchMax, timeoutMs }: Setup, agent: Agent, calls: Call[]): Promise<Observation[]> {
  // It keeps its own books, which two workers would reset under each other.
  if (agent.inFlightMax === 1) process.exit(1);
  const size = Math.min(batchMax, agent.batchMax);
  const answers: Observation[] = [];
  while (answers.length < calls.length) {
    const startedMs = performance.now();
    answers.push(...(await agent.run(calls.slice(answers.length, answers.length + size))));
    const nowMs = performance.now();
    // Retries and blame are the main process's work: leaving hands it the chunk.
    if (nowMs - startedMs > timeoutMs || answers.some(isOutage)) process.exit(1);
    if (nowMs - lastSentMs > HEARTBEAT_MS) send("alive");
  }
  return answers;
}

/** With loops, since `map` makes another kind of array once it is optimised, and all that reads it is compiled again. */
function recordedFrom(scenarios: Scenario[], byAgent: Observation[][], trials: number): Recorded[] {
  const recorded: Recorded[] = [];
  for (const scenario of scenarios) {
    const from = recorded.length * trials;
    const observations: Observation[][] = [];
    for (const answers of byAgent) observations.push(answers.slice(from, from + trials));
    recorded.push({ case: scenario.case, schedule: scenario.schedule, observations });
  }
  return recorded;
}

async function record(setup: Setup, agents: Agent[], scenarios: Scenario[]): Promise<Recorded[]> {
  const { specs, plan } = setup;
  const byAgent: Observation[][] = [];
  for (const [place, agent] of agents.entries()) {
    byAgent.push(await answersOf(setup, agent, callsFor(specs[place] as AgentSpec, scenarios, plan.trials)));
  }
  return recordedFrom(scenarios, byAgent, plan.trials);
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
