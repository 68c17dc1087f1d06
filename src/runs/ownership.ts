import { UsageError } from "../base/usage-error.js";
import { inTransaction, type Store } from "../store/database.js";
import { askToCancel, hasEnded, isAskedToCancel } from "../store/jobs.js";
import { lockRun } from "../store/run-lock.js";
import { reportOf, requireRun, saveReport } from "../store/runs.js";

const CANCEL_POLL_MS = 200;
// Others take the lock for an instant, to see whether it is held.
const LOCK_WAIT_MS = 1000;

export class RunOwned extends UsageError {}

/** Does `work` as the run's only owner. Its signal aborts with the reason "cancel" when any process asks for that. */
export async function owning<T>(
  store: Store,
  runId: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const release = lockRun(store, runId, LOCK_WAIT_MS);
  if (!release) throw new RunOwned(`Another process is executing the run ${runId}. Wait for it, or stop it first.`);
  const cancel = new AbortController();
  const check = () => isAskedToCancel(store, runId) && cancel.abort("cancel");
  const timer = setInterval(check, CANCEL_POLL_MS).unref();
  try {
    check();
    return await work(signal ? AbortSignal.any([signal, cancel.signal]) : cancel.signal);
  } finally {
    clearInterval(timer);
    release();
  }
}

/** Ends the run now if nobody is executing it, and otherwise asks its owner to. One that has ended is left alone. */
export function cancelRun(store: Store, runId: string): void {
  if (hasEnded(requireRun(store, runId).status)) return;
  askToCancel(store, runId);
  const release = lockRun(store, runId);
  if (!release) return;
  try {
    abandonRun(store, runId, "cancelled", "The run was cancelled before it was judged.");
  } finally {
    release();
  }
}

/** Ends, unjudged, a run that nobody is executing. */
export function abandonRun(store: Store, runId: string, status: "cancelled" | "failed", reason: string): void {
  inTransaction(store, () => {
    const row = requireRun(store, runId);
    if (hasEnded(row.status)) return;
    const report = reportOf(row);
    const error = status === "failed" ? reason : undefined;
    const run = { ...report.run, status, error, finishedAt: new Date().toISOString() };
    saveReport(store, { ...report, run, verdict: "inconclusive", reasons: [reason] });
  });
}
