import { retry } from "../../base/retry.js";
import { turnIn } from "./dialects.js";
import { type Api, type Exchange, isModelsDoing, problemIn } from "./exchange.js";
import { Outage } from "./failures.js";
import type { Throttle, Ticket } from "./throttle.js";

const AFTER_OUTAGE = { retries: 2, minTimeout: 170, randomize: true };
/** The throttle does the waiting. */
const WHEN_THROTTLED = { retries: 30, minTimeout: 0 };
/** A provider that worked is given up for dead once this many requests, over this long, have all failed. */
const DEAD_AFTER = { requests: 6, ms: 20_000 };

/**
 * Repeats one request until the provider answers it, so that the turns before it are not paid for twice. What it
 * returns is the model's doing; anything else is thrown as an `Outage`. `allowedMs` is how long a request can afford to take.
 */
export function createPersistence(
  provider: string,
  throttle: Throttle,
  allowedMs: number,
  signal: AbortSignal,
): (send: () => Promise<Exchange>, api: Api) => Promise<Exchange> {
  let everAnswered = false;
  let failing: { requests: number; sinceMs: number } | undefined;
  let fatal: Outage | undefined;

  function stop(message: string): Outage {
    fatal ??= new Outage(`${provider} ${message}`, { fatal: true });
    return fatal;
  }

  function giveUp(message: string, { body }: Exchange): Outage {
    failing ??= { requests: 0, sinceMs: performance.now() };
    const longDown = ++failing.requests >= DEAD_AFTER.requests && performance.now() - failing.sinceMs >= DEAD_AFTER.ms;
    const neverThere =
      !everAnswered && /ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|certificate|bad port|Proxy /.test(String(body));
    return longDown || neverThere ? stop(message) : new Outage(`${provider} ${message}`);
  }

  async function attempt(send: () => Promise<Exchange>, api: Api, ticket: Ticket) {
    signal.throwIfAborted();
    if (fatal) throw fatal;
    if (throttle.gaveUp) throw stop(`is rate limited. ${throttle.gaveUp}`);
    const exchange = await send();
    signal.throwIfAborted();
    const problem = turnIn(exchange, api) ? undefined : problemIn(exchange);
    // A 503 that says when to come back is a rate limit by another name.
    if (problem?.kind === "outage" && exchange.retryAfterMs !== undefined) problem.kind = "throttled";
    if (problem?.kind === "throttled") throttle.throttled(ticket, exchange.retryAfterMs);
    if (!problem) throttle.answered(ticket, exchange.latencyMs, allowedMs);
    if (exchange.timedOut) throttle.overloaded(ticket);
    return { exchange, problem };
  }

  return async (send, api) => {
    const untilAdmitted = () =>
      retry(() => throttle.run((ticket) => attempt(send, api, ticket)), {
        ...WHEN_THROTTLED,
        while: ({ problem }) => problem?.kind === "throttled" && !throttle.gaveUp,
      });
    const { exchange, problem } = await retry(untilAdmitted, {
      ...AFTER_OUTAGE,
      // A request that timed out is slow to repeat and may have been billed, so it gets one more try only.
      while: ({ exchange, problem }, retries) => problem?.kind === "outage" && !(exchange.timedOut && retries > 0),
    });
    if (!problem || isModelsDoing(problem)) {
      everAnswered = true;
      failing = undefined;
      return exchange;
    }
    const { kind } = problem;
    const message = /[.!?…]$/.test(problem.message) ? problem.message : `${problem.message}.`;
    // Refused from the very first request, it is the model's name or the settings that are wrong, not one case.
    if (kind === "fatal" || (kind === "rejected" && !everAnswered)) throw stop(message);
    throw kind === "throttled" && throttle.gaveUp ? stop(`${message} ${throttle.gaveUp}`) : giveUp(message, exchange);
  };
}
