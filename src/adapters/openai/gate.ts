import { setTimeout as sleep } from "node:timers/promises";

/** The pauses before these add up to about a minute, the window of most rate limits. */
const PAUSES_MAX = 8;
const PAUSE_MS_FIRST = 250;
const PAUSE_MS_MAX = 30_000;
const RETRY_AFTER_MS_MAX = 120_000;

/**
 * Paces the requests to one provider. There is no limit until it throttles one; then all wait, the number in flight is
 * halved, and it creeps back up by one for each round of successes.
 */
export class Gate {
  #limit = Number.POSITIVE_INFINITY;
  #inFlight = 0;
  #waiting: (() => void)[] = [];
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

  /** Waits for a place, which `leave` gives back. Returns the round that the request belongs to. */
  async enter(): Promise<number> {
    if (this.#pause || this.#inFlight + 1 > this.#limit) await new Promise<void>((admit) => this.#waiting.push(admit));
    else this.#inFlight++;
    return this.#round;
  }

  leave(): void {
    this.#inFlight--;
    this.#admit();
  }

  succeeded(): void {
    this.#pausesInARow = 0;
    this.#limit += 1 / this.#limit;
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
    this.#limit = Math.max(1, Math.min(this.#limit, this.#inFlight) / 2);
    // An abort ends the pause early, and each request then sees the signal for itself.
    this.#pause = sleep(pauseMs, undefined, { signal: this.signal })
      .catch(() => {})
      .then(() => {
        this.#pause = undefined;
        this.#admit();
      });
  }

  #admit(): void {
    while (!this.#pause && this.#waiting.length > 0 && this.#inFlight + 1 <= this.#limit) {
      this.#inFlight++;
      this.#waiting.shift()?.();
    }
  }
}

const gatesByRun = new WeakMap<AbortSignal, Map<string, Gate>>();

/** The agents of one run that name the same `account` share its rate limit, and so its gate. */
export function gateFor(signal: AbortSignal, account: string): Gate {
  const gates = gatesByRun.get(signal) ?? new Map<string, Gate>();
  const gate = gates.get(account) ?? new Gate(signal);
  gatesByRun.set(signal, gates.set(account, gate));
  return gate;
}
