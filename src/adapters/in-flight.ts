import { type Link, Lost } from "./link.js";
import { watch } from "./watchdog.js";

/** Promises under one watchdog. When the oldest stalls, all of them are given up as `Lost`. */
export class InFlight implements Link {
  lost: Lost | undefined;
  private readonly pending = new Set<(lost: Lost) => void>();
  private readonly stopWatching: () => void;

  constructor(timeoutMs: number) {
    this.stopWatching = watch(
      () => this.pending.values().next().value,
      timeoutMs,
      () => void this.close(),
    );
  }

  track<Value>(work: Value | Promise<Value>): Promise<Value | Lost> {
    return new Promise((resolve, reject) => {
      if (this.lost) resolve(this.lost);
      this.pending.add(resolve);
      Promise.resolve(work)
        .then(resolve, reject)
        .finally(() => this.pending.delete(resolve));
    });
  }

  async close(): Promise<void> {
    this.stopWatching();
    this.lost ??= new Lost("timeout", "");
    for (const resolve of this.pending) resolve(this.lost);
  }
}
