import type { Observation } from "../world/observation.js";

const RESEND_WAITS_MS = [100, 400];
/** A longer wait is left to the run, which can be interrupted during it. */
const RESEND_WAIT_MS_MAX = 2000;

/** How far an agent has got with one play, which decides how an outage can be retried under the same `attemptId`. */
export class Progress {
  /** It has handled some message of the play. */
  answered = false;
  /** Its calls of tools that write. */
  writes = 0;

  /** What an agent does at a vendor is not seen here, so it is presumed to have written. */
  constructor(private readonly hasVendor: boolean) {}

  get untouched(): boolean {
    return !this.answered && !this.hasVendor && this.writes === 0;
  }

  /** When to send a message again into the same world, if it was turned away part-way through the play with nothing written. */
  resendAfterMs(reply: Observation, resends: number, writesBefore: number): number | undefined {
    const usualMs = RESEND_WAITS_MS[resends];
    if (reply.outcome !== "unavailable" || reply.fatal || usualMs === undefined) return undefined;
    if (!this.answered || this.hasVendor || this.writes > writesBefore) return undefined;
    const waitMs = Math.max(usualMs, reply.retryAfterMs ?? 0);
    return waitMs <= RESEND_WAIT_MS_MAX ? waitMs : undefined;
  }
}
