import type { Observation } from "../observations/observation.js";
import { type Tools, worldTools } from "../world/tools.js";

const RESEND_WAITS_MS = [100, 400];
/** A longer wait is left to the run, which can be interrupted during it. */
const RESEND_WAIT_MS_MAX = 2000;
const writers = new Set<unknown>(worldTools.filter(({ access }) => access !== "read").map(({ name }) => name));

/** How far an agent has got with one play, which decides how an outage can be retried under the same `attemptId`. */
export class Progress implements ProxyHandler<Tools> {
  /** It has handled some message of the play. */
  answered = false;
  private writes = 0;

  /** What an agent does at a vendor is not seen here, so it is presumed to have written. */
  constructor(private readonly hasVendor: boolean) {}

  get(tools: Tools, name: keyof Tools) {
    this.writes += Number(writers.has(name));
    return tools[name];
  }

  get untouched(): boolean {
    return !this.answered && !this.hasVendor && this.writes === 0;
  }

  /**
   * Begins one message. If that is turned away part-way through the play, with nothing written, `resendAfterMs` says
   * when to send it again into the same world.
   */
  message(tools: Tools) {
    const writesBefore = this.writes;
    const resendAfterMs = (reply: Observation, resends: number): number | undefined => {
      const usualMs = RESEND_WAITS_MS[resends];
      if (reply.outcome !== "unavailable" || reply.fatal || usualMs === undefined) return undefined;
      if (!this.answered || this.hasVendor || this.writes > writesBefore) return undefined;
      const waitMs = Math.max(usualMs, reply.retryAfterMs ?? 0);
      return waitMs <= RESEND_WAIT_MS_MAX ? waitMs : undefined;
    };
    return { tools: new Proxy(tools, this), resendAfterMs };
  }
}
