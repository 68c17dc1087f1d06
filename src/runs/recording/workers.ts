import { availableParallelism, getPriority } from "node:os";
import { type AgentSpec, localTimeoutMs, usesWorld } from "../../adapters/spec.js";
import { INLINING_FLAGS } from "../../base/inlining.js";
import { asJson } from "../../base/values.js";
import type { Expectations } from "../../checks/expectations.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { Done, Job, Setup } from "./worker.js";
import { START_MS, WorkerProcess } from "./worker-process.js";

const CORES_MAX = 8;
const LOSSES_MAX = 4;
/** Before this much work, the agents' shares of it are mostly compiling. */
const WEIGHED_AFTER_MS = 2000;
/** With less work than this ahead of it, another worker would spend more on compiling than it saves. */
const WORK_LEFT_MIN_MS = 6000;
/** The part of a core that is not worth starting a process for. */
const CORE_SLACK = 0.6;

const tunings = {
  plain: {
    sliceMin: 64,
    batchMax: 256,
    flags: ["--min-semi-space-size=8", "--max-semi-space-size=8", ...INLINING_FLAGS],
  },
  // Each call in flight keeps a whole world alive.
  world: { sliceMin: 1, batchMax: 16, flags: ["--max-semi-space-size=16", "--no-turbo-inlining"] },
};
const tuningFor = (specs: AgentSpec[]) => (specs.some(usesWorld) ? tunings.world : tunings.plain);

/** The workers that hold one agent. */
interface Crew {
  start(): WorkerProcess;
  workers: WorkerProcess[];
  workedMs: number;
}

const leastBusy = (workers: WorkerProcess[]) => workers.toSorted((a, b) => a.pending.length - b.pending.length)[0];

/**
 * The fast way through a large run of module agents. No two agents share a process, since whatever else they then shared
 * could make them agree: a chunk goes from one agent's worker to the next, and the last judges it.
 *
 * It takes no care of an agent that hangs or exits: a chunk that meets one comes back undone, and goes the careful way,
 * which blames the right call.
 */
export class Workers {
  private losses = 0;

  private constructor(
    private readonly crews: Crew[],
    private readonly cores: number,
    private readonly busyMax: number,
    private readonly cases: number,
  ) {}

  /** Workers that record and judge. Undefined where they can't be used, or would take longer to start than they save. */
  static toRecord(specs: AgentSpec[], plan: RunPlan): Workers | undefined {
    const areFree = specs.every((spec) => spec.connection.kind === "module" && !spec.paid && !spec.stripeFake);
    return areFree && Object.keys(plan.budget ?? {}).length === 0 ? Workers.start(specs, plan, 10_000) : undefined;
  }

  /** Workers that only judge stored chunks, whatever the agents are. */
  static toJudge(plan: RunPlan): Workers | undefined {
    return Workers.start([undefined], plan, 100_000);
  }

  /** A call under faults counts for ten. */
  private static start(specs: (AgentSpec | undefined)[], plan: RunPlan, callsMin: number): Workers | undefined {
    const { agents, settings, seed, storesAnswers, trials, concurrency = Number.POSITIVE_INFINITY } = plan;
    const weight = agents.some(({ stateful }) => stateful) ? 10 : 1;
    if ((plan.cases * trials * weight) / (plan.shard?.count ?? 1) <= callsMin) return undefined;
    // Linux shares time between detached processes whatever their priority, so a run that is meant to yield leaves a core.
    const yields = getPriority() > 0;
    const cores = Math.max(1, Math.min(availableParallelism() - Number(yields), CORES_MAX, concurrency));
    const copies = Math.ceil(cores / specs.length);
    const { sliceMin, flags, ...tuning } = tuningFor(specs.filter((spec) => spec !== undefined));
    const batchMax = Math.max(1, Math.min(tuning.batchMax, Math.floor(concurrency / (copies * specs.length))));
    const crews = specs.map((spec): Crew => {
      const setup: Setup = {
        // As JSON, which is how an agent's own host gets its options.
        spec: asJson(spec),
        plan: { agents, settings, seed, storesAnswers, trials },
        batchMax,
        sliceMin,
        timeoutMs: spec ? localTimeoutMs(spec) : START_MS,
      };
      const start = () => new WorkerProcess(setup, flags);
      return { start, workers: Array.from({ length: copies }, start), workedMs: 0 };
    });
    const byConcurrency = Math.floor(concurrency / batchMax);
    return new Workers(crews, cores, yields ? Math.min(cores, byConcurrency) : byConcurrency, plan.cases);
  }

  private get all(): WorkerProcess[] {
    return this.crews.flatMap((crew) => crew.workers);
  }

  /**
   * How many jobs keep them busy: each has its next few waiting, to outlast a write to disk. Where not all may be busy at
   * once, a job keeps only one so. Zero once they have been given up.
   */
  get jobsMax(): number {
    const { length } = this.all;
    return length > this.busyMax ? this.busyMax : length * 4;
  }

  async run(job: Job, expectations: Expectations): Promise<Done | undefined> {
    if (job.data) {
      this.replaceLost();
      return leastBusy(this.all)?.run(job, expectations);
    }
    let done: Done | undefined;
    for (const crew of this.crews) {
      this.replaceLost();
      const judging = crew === this.crews.at(-1) ? job.judging : undefined;
      done = await leastBusy(crew.workers)?.run({ ...job, given: done?.data ?? job.given, judging }, expectations);
      if (!done) return undefined;
      this.weigh(crew, done.workedMs, job);
    }
    return done;
  }

  close(): void {
    for (const crew of this.crews) for (const worker of crew.workers.splice(0)) worker.close();
  }

  private replaceLost(): void {
    this.losses += this.all.filter((worker) => worker.lost).length;
    if (this.losses >= LOSSES_MAX) this.close();
    for (const crew of this.crews) crew.workers = crew.workers.map((worker) => (worker.lost ? crew.start() : worker));
  }

  /** A slow agent gets the cores that the others leave idle. */
  private weigh(crew: Crew, workedMs: number, { first, count }: Job): void {
    crew.workedMs += workedMs;
    const totalMs = this.crews.reduce((sum, other) => sum + other.workedMs, 0);
    const leftMs = crew.workedMs * (this.cases / (first + count) - 1);
    if (totalMs < WEIGHED_AFTER_MS || leftMs < WORK_LEFT_MIN_MS || crew.workers.length === 0) return;
    if ((this.cores * crew.workedMs) / totalMs > crew.workers.length + CORE_SLACK) crew.workers.push(crew.start());
  }
}
