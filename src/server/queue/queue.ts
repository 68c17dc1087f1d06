import { abandonRun } from "../../runs/ownership.js";
import { openJobs } from "../../store/jobs.js";
import { isOwned } from "../../store/run-lock.js";
import { findRun } from "../../store/runs.js";
import { untilWritable } from "../../store/write-lock.js";
import type { Services } from "../services.js";
import { inChild } from "./child.js";

const POLL_MS = 500;
const DEATHS_MAX = 3;

/** Executes the database's jobs until the signal aborts, and resolves once their runners have stopped. */
export function workQueue(services: Services, signal: AbortSignal): Promise<unknown> {
  const { store, config, log, unsavedFailures } = services;
  const runners = new Map<string, Promise<void>>();
  const deaths = new Map<string, { cases: number; count: number }>();

  async function execute(runId: string): Promise<void> {
    log.info({ runId }, "runner started");
    const outcome = await inChild(services, { kind: "run", runId }, signal);
    log[outcome.kind === "done" || outcome.kind === "left" ? "info" : "error"]({ runId, ...outcome }, "runner ended");
    if (outcome.kind === "failed") unsavedFailures.set(runId, outcome.message);
    if (outcome.kind !== "died" || signal.aborted) return void deaths.delete(runId);
    // A run that keeps getting further is worth another runner.
    const cases = findRun(store, runId)?.totals.cases ?? 0;
    const earlier = deaths.get(runId);
    const count = earlier && earlier.cases >= cases ? earlier.count + 1 : 1;
    deaths.set(runId, { cases, count });
    if (count < DEATHS_MAX) return;
    deaths.delete(runId);
    unsavedFailures.set(runId, `Its process died ${count} times at the same point (${outcome.message}). See the log.`);
  }

  /** With a full disk this fails too, and is tried at every turn until there is room. */
  async function saveFailures(): Promise<void> {
    for (const [runId, message] of unsavedFailures) {
      await untilWritable(store);
      abandonRun(store, runId, "failed", message);
      unsavedFailures.delete(runId);
    }
  }

  function fillLanes(): void {
    const now = new Date().toISOString();
    const jobs = openJobs(store).filter((job) => job.notBefore <= now && !unsavedFailures.has(job.runId));
    for (const [lane, width] of Object.entries(config.service.lanes)) {
      const inLane = jobs.filter((job) => job.lane === lane);
      const waiting = inLane.filter(({ runId }) => !runners.has(runId) && !isOwned(store, runId));
      const free = width - (inLane.length - waiting.length);
      for (const { runId } of waiting.slice(0, Math.max(0, free))) {
        const runner = execute(runId)
          .catch((error) => void unsavedFailures.set(runId, error.message))
          .finally(() => runners.delete(runId) && turn());
        runners.set(runId, runner);
      }
    }
  }

  function turn(): void {
    if (signal.aborted) return;
    saveFailures().catch((err) => log.debug({ err }, "failure not saved"));
    try {
      fillLanes();
    } catch (err) {
      log.error({ err }, "queue failed");
    }
  }

  services.wake = turn;
  const timer = setInterval(turn, POLL_MS);
  turn();
  return new Promise((resolve) => {
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      resolve(Promise.all(runners.values()));
    });
  });
}
