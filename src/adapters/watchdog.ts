const TICKS = 10;

/**
 * Calls `onStall` when `oldest` has named the same unanswered call for `limitMs`. So a call's time starts once those
 * before it are answered, and one timer serves them all. A late tick counts for little, so that time in which this
 * process was busy or suspended, and could not have read an answer, is not held against the agent.
 */
export function watch(
  oldest: () => unknown,
  limitMs: number,
  onStall: () => void,
  graceMs: () => number = () => 0,
): () => void {
  const tickMs = Math.min(250, Math.ceil(limitMs / TICKS));
  let watched: unknown;
  let waitedMs = 0;
  let tickedAt = performance.now();
  const timer = setInterval(() => {
    const passedMs = Math.min(performance.now() - tickedAt, 2 * tickMs);
    tickedAt = performance.now();
    const current = oldest();
    waitedMs = current !== undefined && current === watched ? waitedMs + passedMs : 0;
    watched = current;
    if (waitedMs >= limitMs + graceMs()) onStall();
  }, tickMs);
  return () => clearInterval(timer);
}
