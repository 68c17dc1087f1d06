import { findRun } from "../../store/runs.js";
import { type ScheduleState, scheduleStates } from "../schedules.js";
import type { Services } from "../services.js";
import type { Notice, Told } from "./notice.js";

const LATE_MS = 60_000;
const troubles = ["unstarted", "failed", "untested"] as const;

interface Trouble {
  kind: (typeof troubles)[number] | "late";
  text: string;
  runId?: string;
}

/** Undefined for a run that shows neither: one that is going, cancelled or pruned. */
function outcomeOf({ store, unsavedFailures }: Services, runId: string): Trouble | "sound" | undefined {
  const report = findRun(store, runId)?.report;
  const error = unsavedFailures.get(runId) ?? (report?.run.status === "failed" ? report.run.error : undefined);
  if (error !== undefined) return { kind: "failed", text: `failed to run: ${error}`, runId };
  if (report?.run.status !== "finished") return undefined;
  // Known findings may fail the night anyway, and must not hide that part of it went untested.
  if (report.reasons.length === 0) return "sound";
  return { kind: "untested", text: `did not test everything: ${report.reasons.join(" ")}`, runId };
}

function noticesOf(services: Services, state: ScheduleState, told: Told, now: Date): Notice[] {
  const { name, nextAt, runId, problem, busy } = state;
  const keyOf = (what: string) => `schedule ${name} ${what}`;
  // The next run may start the moment that one ends, so one that was seen going is followed to its end.
  const going = keyOf("going ");
  const followed = [...told].find((key) => key.startsWith(going));
  const outcome: Trouble | "sound" | undefined = problem
    ? { kind: "unstarted", text: `could not start: ${problem}` }
    : ((runId ? outcomeOf(services, runId) : undefined) ??
      (followed ? outcomeOf(services, followed.slice(going.length)) : undefined));
  if (outcome === "sound") for (const kind of troubles) told.delete(keyOf(kind));
  if (!busy && !state.due) told.delete(keyOf("late"));

  const found = typeof outcome === "object" ? [outcome] : [];
  if (runId && busy && now.getTime() - Date.parse(nextAt) >= LATE_MS) {
    found.push({ kind: "late", text: "is due, but its last run is still going.", runId });
  }
  const news = found.filter(({ kind, runId = nextAt }) => {
    // Version 0.1 had a key for each run, or for each time that none could start.
    if (told.delete(keyOf(kind === "late" ? `${runId} late` : runId))) told.add(keyOf(kind));
    return !told.has(keyOf(kind));
  });
  if (news.length === 0) {
    if (followed) told.delete(followed);
    if (busy) told.add(going + runId);
  }
  return news.map(({ kind, text, runId }) => ({
    keys: [keyOf(kind)],
    text: `The schedule "${name}" ${text}`,
    path: runId ? `/runs/${runId}` : "/runs",
  }));
}

/** Each kind of trouble is told once, and again only after the schedule has been free of it. */
export function scheduleNotices(services: Services, told: Told, now: Date): Notice[] {
  return scheduleStates(services, now).flatMap((state) => noticesOf(services, state, told, now));
}
