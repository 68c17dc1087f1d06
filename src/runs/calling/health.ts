import { unquoted } from "../../cases/anonymous.js";
import type { AnyCase } from "../../cases/life/life.js";
import type { Observation } from "../../world/observation.js";

/** A run opens with edge cases. This is more of them than one bug could fail in a row. */
const SILENT_CALLS = 24;
const TIMEOUTS_MIN = 8;
/** The finding has long been made by the time that this much has been spent waiting. */
const HANGING_MAX_MS = 120_000;

/** Watches one agent's answers for signs that going on is a waste of time. */
export class Health {
  /** Why it is not called any more. */
  down: string | undefined;
  private calls = 0;
  private replies = 0;
  private timeouts = 0;
  private outages = 0;
  private outagesInARow = 0;

  constructor(
    private readonly name: string,
    private readonly timeoutMs: number,
  ) {}

  /** Why it can't be compared with the others. One that only crashes is still called, to shrink the crash. */
  get useless(): string | undefined {
    const silent = this.replies === 0 && this.calls >= SILENT_CALLS;
    return this.down ?? (silent ? `Agent "${this.name}" answered none of its first calls.` : undefined);
  }

  /** An adapter gives up on the calls queued behind a run of timeouts, and those count with them. */
  get mostlyTimesOut(): boolean {
    return this.timeouts > 0 && this.timeouts + this.outages > this.replies;
  }

  /** Takes each call's last observation, after any retries. */
  note(observation: Observation, subject?: AnyCase): void {
    this.calls++;
    if (observation.outcome === "unavailable") {
      this.outages++;
      if (observation.fatal || ++this.outagesInARow >= SILENT_CALLS) {
        this.down ??= `Agent "${this.name}" is unavailable: ${unquoted(observation.message, subject?.metadata)}`;
      }
      return;
    }
    this.outagesInARow = 0;
    if (observation.outcome !== "fault") this.replies++;
    else if (observation.fault === "timeout" && ++this.timeouts >= TIMEOUTS_MIN) {
      const mostly = this.replies === 0 || (this.calls >= SILENT_CALLS && this.mostlyTimesOut);
      if (mostly)
        this.down ??= `Agent "${this.name}" timed out on most calls. If it needs longer, raise its "timeoutMs".`;
      if (this.timeouts >= SILENT_CALLS && this.timeouts * this.timeoutMs >= HANGING_MAX_MS)
        this.down ??= `Agent "${this.name}" timed out on ${this.timeouts} calls.`;
    }
  }
}
