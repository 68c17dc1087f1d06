import { availableParallelism, getPriority } from "node:os";
import { spawnGroup } from "../../adapters/process/group.js";
import { type AgentSpec, localTimeoutMs, usesWorld } from "../../adapters/spec.js";
import type { Lens } from "../../checks/lens.js";
import { packagePath } from "../../package-path.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { Done, Job, Setup } from "./worker.js";

const workerPath = packagePath("dist/runs/recording/worker.js");
/** Every core already has a worker, and nothing in one outlives its chunk: so told, the collector keeps memory flat. */
const V8_FLAGS = ["--single-threaded-gc", "--no-allocation-site-pretenuring"];
const WORKERS_MAX = 8;
const BATCH_MAX = 256;

/** Compiling is a fifth of a run's work, and more inlining than this costs more than it saves. */
const tunings = {
  plain: {
    sliceMin: 64,
    batchMax: BATCH_MAX,
    flags: ["--max-semi-space-size=4", "--max-inlined-bytecode-size-cumulative=300"],
  },
  // Each call in flight keeps a whole world alive.
  world: { sliceMin: 1, batchMax: 16, flags: ["--max-semi-space-size=16", "--no-turbo-inlining"] },
};
const tuningFor = (specs: AgentSpec[]) => (specs.some(usesWorld) ? tunings.world : tunings.plain);

const START_MS = 30_000;
/** For the work between calls, on a busy machine. */
const GRACE_MS = 2000;
const LOSSES_MAX = 4;

/** One worker process. Whatever goes wrong in it, its jobs come back undone and it is not used again. */
class Worker {
  readonly pending: ((done: Done | undefined) => void)[] = [];
  lost = false;
  private readonly process: ReturnType<typeof spawnGroup>;
  private watchdog: NodeJS.Timeout | undefined;
  private lens: Lens | undefined;

  constructor(setup: Setup) {
    this.process = spawnGroup([process.execPath, ...V8_FLAGS, ...tuningFor(setup.specs).flags, workerPath], {
      stdio: ["ignore", 2, 2, "ipc"],
      serialization: "advanced",
    });
    const { child } = this.process;
    child.on("error", () => this.close()).on("exit", () => this.close());
    child.on("message", (message: Done | "alive") => {
      if (message !== "alive") this.pending.shift()?.(message);
      this.watch(setup.timeoutMs + GRACE_MS);
    });
    child.send(setup);
  }

  run(job: Job, lens: Lens): Promise<Done | undefined> {
    return new Promise((resolve) => {
      if (this.pending.push(resolve) === 1) this.watch(START_MS);
      this.process.child.send({ ...job, lens: lens === this.lens ? undefined : lens });
      this.lens = lens;
    });
  }

  close(): void {
    this.lost = true;
    clearTimeout(this.watchdog);
    this.process.kill();
    for (const resolve of this.pending.splice(0)) resolve(undefined);
  }

  private watch(silenceMaxMs: number): void {
    clearTimeout(this.watchdog);
    if (this.pending.length > 0) this.watchdog = setTimeout(() => this.close(), silenceMaxMs);
  }
}

/**
 * The fast way through a large run of module agents. It takes no care of an agent that hangs or exits: a chunk that
 * meets one comes back undone, and goes the careful way, which blames the right call.
 */
export class Workers {
  private workers: Worker[];
  private losses = 0;

  private constructor(
    private readonly setup: Setup,
    count: number,
  ) {
    this.workers = Array.from({ length: count }, () => new Worker(setup));
  }

  /** Workers that record and judge. Undefined where they can't be used, or would take longer to start than they save. */
  static toRecord(specs: AgentSpec[], plan: RunPlan): Workers | undefined {
    const areFree = specs.every((spec) => spec.connection.kind === "module" && !spec.paid && !spec.stripeFake);
    return areFree && Object.keys(plan.budget ?? {}).length === 0 ? Workers.start(specs, plan, 10_000) : undefined;
  }

  /** Workers that only judge stored chunks, whatever the agents are. */
  static toJudge(plan: RunPlan): Workers | undefined {
    return Workers.start([], plan, 100_000);
  }

  /** A call under faults counts for ten. */
  private static start(specs: AgentSpec[], plan: RunPlan, callsMin: number): Workers | undefined {
    const { agents, settings, seed, trials, concurrency = WORKERS_MAX * BATCH_MAX } = plan;
    const weight = agents.some(({ stateful }) => stateful) ? 10 : 1;
    if ((plan.cases * trials * weight) / (plan.shard?.count ?? 1) <= callsMin) return undefined;
    // Linux shares time between detached processes whatever their priority, so a run that is meant to yield leaves a core.
    const cores = Math.max(1, availableParallelism() - (getPriority() > 0 ? 1 : 0));
    const count = Math.min(cores, WORKERS_MAX, concurrency);
    const { sliceMin, batchMax } = tuningFor(specs);
    const setup = {
      specs,
      plan: { agents, settings, seed, trials },
      batchMax: Math.min(batchMax, Math.floor(concurrency / count)),
      sliceMin,
      timeoutMs: specs.length > 0 ? Math.min(...specs.map(localTimeoutMs)) : START_MS,
    };
    return new Workers(setup, count);
  }

  /** How many jobs keep them busy: each has its next few waiting, to outlast a write to disk. Zero once they have been given up. */
  get jobsMax(): number {
    return this.workers.length * 4;
  }

  async run(job: Job, lens: Lens): Promise<Done | undefined> {
    this.losses += this.workers.filter((worker) => worker.lost).length;
    if (this.losses >= LOSSES_MAX) this.close();
    this.workers = this.workers.map((worker) => (worker.lost ? new Worker(this.setup) : worker));
    return this.workers.toSorted((a, b) => a.pending.length - b.pending.length)[0]?.run(job, lens);
  }

  close(): void {
    for (const worker of this.workers.splice(0)) worker.close();
  }
}
