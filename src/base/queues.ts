import pLimit from "p-limit";

/** Bounds work of different sizes. Those who wait are served in order, so small work never starves large. */
export { Semaphore } from "async-mutex";

/** Runs at most this many pieces of work at once, in order. Its `concurrency` can be changed as it goes. */
export const queueOf = pLimit;

/** Starts each piece of work only when the one before it has ended. */
export const inTurn = () => queueOf(1);
