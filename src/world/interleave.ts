import type { Interleaving } from "./fault-schedule.js";
import { endsWithin } from "./wall-clock.js";

/** Holds each call of one copy until it is that copy's turn. */
export type AwaitTurn = () => Promise<void> | undefined;

class Lane<Result> {
  readonly result: Promise<Result>;
  done = false;
  /** It stayed silent, so it is presumably waiting for the other copy: on a lock, or for the agent's one thread. */
  private blocked = false;
  private open = false;
  private readonly waiting: (() => void)[] = [];
  private wake = () => {};

  constructor(
    start: (awaitTurn: AwaitTurn) => Promise<Result>,
    private readonly patienceMs: number,
  ) {
    this.result = start(() => (this.open ? undefined : new Promise((resume) => this.arrive(resume))));
    const end = () => {
      this.done = true;
      this.wake();
    };
    this.result.then(end, end);
  }

  get ready(): boolean {
    return this.waiting.length > 0;
  }

  /** Waits until it is at its next call, has finished, or is blocked. */
  async rest(): Promise<void> {
    if (this.done || this.ready || this.blocked) return;
    this.blocked = !(await endsWithin(this.patienceMs, new Promise<void>((wake) => (this.wake = wake))));
  }

  async step(): Promise<void> {
    this.waiting.shift()?.();
    await this.rest();
  }

  release(): void {
    this.open = true;
    for (const resume of this.waiting.splice(0)) resume();
  }

  private arrive(resume: () => void): void {
    this.blocked = false;
    this.waiting.push(resume);
    this.wake();
  }
}

/**
 * Runs two copies of one piece of work, one call at a time, in an order that depends on the plan alone and not on how
 * long the agent takes between calls. `overlapped` is false if the first finished within its head start.
 */
export async function interleave<Result>(
  start: (copy: 1 | 2, awaitTurn: AwaitTurn) => Promise<Result>,
  { mode, headStart }: { mode: Interleaving; headStart: number },
  patienceMs: number,
): Promise<{ results: Result[]; overlapped: boolean }> {
  const first = new Lane((awaitTurn) => start(1, awaitTurn), patienceMs);
  await first.rest();
  for (let calls = 0; calls < headStart && first.ready; calls++) await first.step();
  const overlapped = !first.done;
  const second = new Lane((awaitTurn) => start(2, awaitTurn), patienceMs);
  await second.rest();
  while (first.ready || second.ready) {
    await second.step();
    if (mode === "lockstep" || !second.ready) await first.step();
  }
  first.release();
  second.release();
  return { results: await Promise.all([first.result, second.result]), overlapped };
}
