import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";

const PAUSE_AFTER_ERROR_MS = 30_000;

/** Does a chore now and after each pause, until the signal aborts. A failure is logged and tried again later. */
export async function repeat(log: Logger, signal: AbortSignal, pauseMs: number, chore: () => Promise<void>) {
  while (!signal.aborted) {
    let nextMs = pauseMs;
    try {
      await chore();
    } catch (err) {
      if (!signal.aborted) log.error({ err }, "chore failed");
      nextMs = Math.max(pauseMs, PAUSE_AFTER_ERROR_MS);
    }
    await sleep(nextMs, undefined, { signal }).catch(() => {});
  }
}
