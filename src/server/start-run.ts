import * as z from "zod";
import { revisionSchema } from "../checks/report.js";
import { chooseComparison, createRun } from "../runs/create-run.js";
import { inTransaction } from "../store/database.js";
import { findIdempotencyKey, openJobs, saveIdempotencyKey, saveJob } from "../store/jobs.js";
import type { RunPlan } from "../store/run-plan.js";
import { requireRun } from "../store/runs.js";
import type { Lane } from "../store/service-schema.js";
import { checkMayRunOnMain, type Principal } from "./access/principal.js";
import { allowedPreviews } from "./previews.js";
import { refusal } from "./problem.js";
import { checkTestsRevision } from "./revision.js";
import type { Services } from "./services.js";

const QUICK_CASES_MAX = 5000;

export const triggerSchema = z.strictObject({
  comparison: z.string().max(200).optional(),
  cases: z.int().min(1).optional(),
  seed: z.int().min(0).optional(),
  ...revisionSchema.shape,
  urls: z
    .record(z.string(), z.url({ protocol: /^https?$/ }).max(2000))
    .optional()
    .describe("Preview deployments for url agents, by name, within service.previews."),
});
/** All that a request may choose. */
export type Trigger = z.infer<typeof triggerSchema>;

export function laneOf(plan: RunPlan): Lane {
  const slow = plan.cases > QUICK_CASES_MAX || plan.agents.some((agent) => agent.paid);
  return plan.onMain && slow ? "sweep" : "quick";
}

export function checkQueueHasRoom({ store, config }: Pick<Services, "store" | "config">): void {
  const { queueMax } = config.service.limits;
  if (openJobs(store).length < queueMax) return;
  throw refusal(429, `The queue holds ${queueMax} runs, the limit in service.limits.queueMax. Try again later.`);
}

/** Queues a run and returns its id. With a key that this principal has used before, it returns that run's. */
export function startRun(services: Services, principal: Principal, trigger: Trigger, key?: string): string {
  const { store, config } = services;
  const { casesMax } = config.service.limits;
  if ((trigger.cases ?? 0) > casesMax) {
    throw refusal(400, `${trigger.cases} cases is over ${casesMax}, the limit in service.limits.casesMax.`);
  }
  const chosen = chooseComparison(config, trigger.comparison);
  const comparison = chosen.name;
  const urls = trigger.urls && allowedPreviews(config, chosen, trigger.urls);
  const { cases, seed, commit, branch, pullRequest } = trigger;
  const request = { comparison, cases, seed, commit, branch, pullRequest, urls };
  const runId = inTransaction(store, () => {
    const earlier = key === undefined ? undefined : findIdempotencyKey(store, principal.name, key);
    if (earlier?.request === JSON.stringify(request)) return earlier.runId;
    if (earlier) throw refusal(422, `The Idempotency-Key "${key}" was used for a different request. Use a new key.`);
    checkTestsRevision(config, chosen, request);
    checkQueueHasRoom(services);
    const runId = createRun(store, config, request);
    const { plan, createdAt } = requireRun(store, runId);
    if (plan.onMain) checkMayRunOnMain(principal);
    saveJob(store, { runId, lane: laneOf(plan), notBefore: createdAt });
    if (key !== undefined) {
      saveIdempotencyKey(store, { principal: principal.name, key, request: JSON.stringify(request), runId });
    }
    return runId;
  });
  services.log.info({ runId, comparison, by: principal.name }, "run triggered");
  services.wake();
  return runId;
}
