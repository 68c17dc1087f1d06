import { setTimeout as sleep } from "node:timers/promises";
import { memory } from "../../base/memory.js";
import { queueOf } from "../../base/queues.js";

/** The pauses before these add up to about a minute, the window of most rate limits. */
const PAUSES_MAX = 8;
const PAUSE_MS_FIRST = 250;
const PAUSE_MS_MAX = 30_000;
const RETRY_AFTER_MS_MAX = 120_000;

/**
 * Paces the requests to one provider. There is no limit until it throttles one; then all wait, the number in flight is
 * halved, and it creeps back up by one for each round of successes.
 */
export class Throttle {
  #limit = Number.POSITIVE_INFINITY;
  readonly #queue = queueOf(this.#limit);
  #pause: Promise<void> | undefined;
  /** Counts the pauses, so that requests which were already in flight don't each halve the limit again. */
  #round = 0;
  #pausesInARow = 0;
  #gaveUp: string | undefined;

  constructor(private readonly signal: AbortSignal) {}

  /** Why there is no point in waiting any longer. */
  get gaveUp(): string | undefined {
    return this.#gaveUp;
  }

  /** Makes a request once there is room and no pause. It is told its round, to give to `throttled`. */
  run<Result>(request: (round: number) => Promise<Result>): Promise<Result> {
    return this.#queue(async () => {
      await this.#pause;
      return request(this.#round);
    });
  }

  succeeded(): void {
    this.#pausesInARow = 0;
    this.#setLimit(this.#limit + 1 / this.#limit);
  }

  throttled(round: number, retryAfterMs: number | undefined): void {
    if (round !== this.#round) return;
    this.#round++;
    if (retryAfterMs !== undefined && retryAfterMs > RETRY_AFTER_MS_MAX) {
      this.#gaveUp = `It asks for a wait of ${Math.round(retryAfterMs / 1000)} seconds.`;
    } else if (this.#pausesInARow >= PAUSES_MAX) this.#gaveUp = "It has refused every request for a minute or more.";
    if (this.#gaveUp) return;

    const backoffMs = Math.min(PAUSE_MS_MAX, PAUSE_MS_FIRST * 2 ** this.#pausesInARow);
    // A provider's own figure is believed the first time only: one that keeps saying 0 must not be hammered.
    const pauseMs = this.#pausesInARow++ === 0 ? (retryAfterMs ?? backoffMs) : Math.max(retryAfterMs ?? 0, backoffMs);
    this.#setLimit(Math.max(1, Math.min(this.#limit, this.#queue.activeCount) / 2));
    // An abort ends the pause early, and each request then sees the signal for itself.
    this.#pause = sleep(pauseMs, undefined, { signal: this.signal }).catch(() => {});
  }

  #setLimit(limit: number): void {
    this.#limit = limit;
    this.#queue.concurrency = Math.floor(limit);
  }
}

const throttlesByRun = memory<Throttle>(Number.POSITIVE_INFINITY);

/** The agents of one run that name the same `account` share its rate limit, and so its throttle. */
export const throttleFor = (signal: AbortSignal, account: string) =>
  throttlesByRun(signal, account, () => new Throttle(signal));
