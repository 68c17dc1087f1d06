import { setTimeout as sleep } from "node:timers/promises";
import { memory } from "../../base/memory.js";
import { queueOf } from "../../base/queues.js";

/** The pauses before these add up to about a minute, the window of most rate limits. */
const PAUSES_MAX = 8;
const PAUSE_MS_FIRST = 250;
const PAUSE_MS_MAX = 30_000;
const RETRY_AFTER_MS_MAX = 120_000;

/** Few enough for a server that answers one request at a time. */
const LIMIT_FIRST = 4;

/** When a request was sent. */
export interface Ticket {
  /** How many had been sent before it. */
  sent: number;
  /** How many had been answered. */
  answered: number;
}

/**
 * Finds how many requests one provider takes at once. The number starts low, and doubles with each round of replies. It
 * is halved when the provider throttles a request, for which all wait, or keeps them in a queue for too long. From then
 * on it creeps up by one a round.
 */
export class Throttle {
  #limit = LIMIT_FIRST;
  readonly #requests = queueOf(LIMIT_FIRST);
  readonly #calls = queueOf(LIMIT_FIRST);
  #pause: Promise<void> | undefined;
  #sent = 0;
  #answered = 0;
  /** How many had been sent at the last halving and the last pause, so that those in flight don't each cause another. */
  #halvedAt = 0;
  #pausedAt = 0;
  /** The latest request to be sent of those that have been answered. */
  #newestAnswered = -1;
  #fastestMs = Number.POSITIVE_INFINITY;
  #pausesInARow = 0;
  #gaveUp: string | undefined;

  constructor(private readonly signal: AbortSignal) {}

  /** Why there is no point in waiting any longer. */
  get gaveUp(): string | undefined {
    return this.#gaveUp;
  }

  /** Makes a request once there is room and no pause. */
  run<Result>(request: (ticket: Ticket) => Promise<Result>): Promise<Result> {
    return this.#requests(async () => {
      await this.#pause;
      return request({ sent: this.#sent++, answered: this.#answered });
    });
  }

  /** Holds back a whole call in the same way, for an agent whose time would run out while its requests wait. */
  admit<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.#calls(async () => {
      await this.#pause;
      return call();
    });
  }

  answered(ticket: Ticket, latencyMs: number, allowedMs: number): void {
    this.#pausesInARow = 0;
    // A reply that is only long is overtaken by later ones. One that stood in a queue comes after those before it.
    const cameInTurn = this.#answered > ticket.answered && this.#newestAnswered < ticket.sent;
    const queuedMs = cameInTurn && latencyMs > 1.5 * this.#fastestMs ? latencyMs : 0;
    this.#answered++;
    this.#newestAnswered = Math.max(this.#newestAnswered, ticket.sent);
    this.#fastestMs = Math.min(this.#fastestMs, latencyMs);
    // A limit that is far from being reached has not been tested.
    const isInUse = 2 * Math.max(this.#requests.activeCount, this.#calls.activeCount) >= this.#limit;
    if (queuedMs > allowedMs / 2) this.overloaded(ticket);
    else if (queuedMs <= allowedMs / 4 && isInUse)
      this.#setLimit(this.#limit + (this.#halvedAt === 0 ? 1 : 1 / this.#limit));
  }

  overloaded({ sent }: Ticket): void {
    if (sent < this.#halvedAt) return;
    this.#halvedAt = this.#sent;
    this.#setLimit(Math.max(1, Math.min(this.#limit, this.#requests.activeCount) / 2));
  }

  throttled(ticket: Ticket, retryAfterMs: number | undefined): void {
    if (ticket.sent < this.#pausedAt) return;
    this.#pausedAt = this.#sent;
    if (retryAfterMs !== undefined && retryAfterMs > RETRY_AFTER_MS_MAX) {
      this.#gaveUp = `It asks for a wait of ${Math.round(retryAfterMs / 1000)} seconds.`;
    } else if (this.#pausesInARow >= PAUSES_MAX) this.#gaveUp = "It has refused every request for a minute or more.";
    if (this.#gaveUp) return;

    const backoffMs = Math.min(PAUSE_MS_MAX, PAUSE_MS_FIRST * 2 ** this.#pausesInARow);
    // A provider's own figure is believed the first time only: one that keeps saying 0 must not be hammered.
    const pauseMs = this.#pausesInARow++ === 0 ? (retryAfterMs ?? backoffMs) : Math.max(retryAfterMs ?? 0, backoffMs);
    this.overloaded(ticket);
    // An abort ends the pause early, and each request then sees the signal for itself.
    this.#pause = sleep(pauseMs, undefined, { signal: this.signal }).catch(() => {});
  }

  #setLimit(limit: number): void {
    this.#limit = limit;
    this.#requests.concurrency = Math.floor(limit);
    this.#calls.concurrency = Math.floor(limit);
  }
}

const throttlesByRun = memory<Throttle>(Number.POSITIVE_INFINITY);

/** The agents of one run that name the same `account` share its rate limit, and so its throttle. */
export const throttleFor = (signal: AbortSignal, account: string) =>
  throttlesByRun(signal, account, () => new Throttle(signal));
