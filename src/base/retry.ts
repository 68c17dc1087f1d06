import { setTimeout as sleep } from "node:timers/promises";
import pRetry, { type Options } from "p-retry";

/** The first wait is `minTimeout` ms, and each is `factor` times the last: twice, unless given. */
export interface RetryPolicy<Result>
  extends Pick<Options, "minTimeout" | "maxTimeout" | "factor" | "randomize" | "maxRetryTime" | "signal"> {
  /** Absent: no limit. */
  retries?: number;
  while(result: Result, retriesMade: number): boolean;
  /** A wait that the other side asked for. The policy's own follows it. */
  askedWaitMs?(result: Result): number | undefined;
}

/** For an agent that says it is unavailable. */
export const BRIEF_OUTAGE = { retries: 2, minTimeout: 100, factor: 4 };

const AGAIN = new Error("The result is worth another attempt.");

/** Repeats an attempt while its result calls for it, and gives the last result. What it throws is never retried. */
export async function retry<Result>(
  attempt: (retriesMade: number) => Result | Promise<Result>,
  policy: RetryPolicy<Result>,
): Promise<Result> {
  const { retries = Number.POSITIVE_INFINITY, signal } = policy;
  // p-retry knows only errors, so the result, or whatever was thrown, is kept beside it.
  let last!: Promise<Result>;
  let isFinal = false;
  async function once(number: number): Promise<void> {
    last = (async () => attempt(number - 1))();
    if (policy.while(await last, number - 1)) throw AGAIN;
    isFinal = true;
  }
  async function shouldRetry({ error }: { error: Error }): Promise<boolean> {
    const waitMs = error === AGAIN && policy.askedWaitMs?.(await last);
    if (waitMs) await sleep(waitMs, undefined, { signal });
    return error === AGAIN;
  }
  await pRetry(once, { ...policy, retries, shouldRetry }).catch(() => isFinal || signal?.throwIfAborted());
  return last;
}
