import { shortRunsSince } from "../../store/jobs.js";
import { findRun } from "../../store/runs.js";
import type { Services } from "../services.js";
import type { Notice, Told } from "./notice.js";

/** Beyond the wait for its shards. Older nights are no news to a webhook that has just been set. */
const NEWS_MS = 2 * 24 * 3_600_000;

/** A published run of the main branch that was judged without all its shards is told once. */
export function shortRunNotices({ store, config }: Services, told: Told, now: Date): Notice[] {
  const since = new Date(now.getTime() - NEWS_MS - config.service.shardWaitMinutes * 60_000);
  return shortRunsSince(store, since).flatMap((runId) => {
    const key = `short ${runId}`;
    const report = told.has(key) ? undefined : findRun(store, runId)?.report;
    if (!report) return [];
    const text = `A published run of ${report.run.comparison} did not test everything: ${report.reasons.join(" ")}`;
    return { keys: [key], text, path: `/runs/${runId}` };
  });
}
