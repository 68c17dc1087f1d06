import { randomBytes } from "node:crypto";
import { availableParallelism, getPriority } from "node:os";
import { spawnGroup } from "../../adapters/process/group.js";
import { type AgentSpec, localTimeoutMs, usesWorld } from "../../adapters/spec.js";
import type { Lens } from "../../checks/lens.js";
import { packagePath } from "../../package-path.js";
import type { RunPlan } from "../../store/run-plan.js";
import type { Done, Job, Setup } from "./worker.js";

const workerPath = packagePath("dist/runs/recording/worker.js");
/** Every core already has a worker, and nothing in one outlives its chunk: so told, the collector keeps memory flat. */
const v8Flags = (youngMegabytes: number) => [
  "--single-threaded-gc",
  "--no-allocation-site-pretenuring",
  `--max-semi-space-size=${youngMegabytes}`,
];
const WORKERS_MAX = 8;
const BATCH_MAX = 256;
/** Each call in flight keeps a whole world alive. */
const WORLDS_MAX = 16;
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
    this.process = spawnGroup([process.execPath, ...v8Flags(setup.specs.some(usesWorld) ? 16 : 4), workerPath], {
      stdio: ["ignore", 2, 2, "ipc"],
      serialization: "advanced",
    });
    const { child } = this.process;
    child.on("error", () => this.close()).on("exit", () => this.close());
    child.on("message", (message: Done | "alive") => {
      if (message !== "alive") this.pending.shift()?.(message);
      this.watch(setup.timeoutMs + GRACE_MS);
    });
    child.send({ ...setup, attemptPrefix: `at_${randomBytes(5).toString("hex")}_` });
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

  /** Undefined where they can't be used, or would take longer to start than they save. */
  static start(specs: AgentSpec[], plan: RunPlan): Workers | undefined {
    const { agents, settings, seed, trials, concurrency = WORKERS_MAX * BATCH_MAX } = plan;
    const areFree = specs.every((spec) => spec.connection.kind === "module" && !spec.paid && !spec.stripeFake);
    const isLarge =
      (plan.cases * trials) / (plan.shard?.count ?? 1) > (specs.some((spec) => spec.stateful) ? 1000 : 10_000);
    if (!areFree || !isLarge || plan.casesFile || Object.keys(plan.budget ?? {}).length > 0) return undefined;
    // Linux shares time between detached processes whatever their priority, so a run that is meant to yield leaves a core.
    const cores = Math.max(1, availableParallelism() - (getPriority() > 0 ? 1 : 0));
    const count = Math.min(cores, WORKERS_MAX, concurrency);
    const batchMax = Math.min(specs.some(usesWorld) ? WORLDS_MAX : BATCH_MAX, Math.floor(concurrency / count));
    const timeoutMs = Math.min(...specs.map(localTimeoutMs));
    return new Workers(
      { specs, plan: { agents, settings, seed, trials }, batchMax, timeoutMs, attemptPrefix: "" },
      count,
    );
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
