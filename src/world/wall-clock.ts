// The world's only use of real time. No trace records it.

/** Signatures carry real time, as Stripe's do under a test clock, because Stripe's own verifiers check it. */
export function wallSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

/** False if `work` is still pending after the wait. From outside, an agent held by its own lock is only silent. */
export function endsWithin(waitMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, waitMs, false);
    const end = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(end, end);
  });
}
