import { performance } from "node:perf_hooks";

const WINDOW_MS = 50;
/** Shares of its time that a worker spends waiting on the agents. Between the two, nothing changes. */
const IDLE = { tooMuch: 0.3, none: 0.02 };

/** How many cases a worker has in hand. Few are garbage before the collector comes; agents that wait are given more. */
export class Pace {
  cases: number;
  private workedMs = 0;
  private idleMs = 0;

  constructor(
    private readonly casesMin: number,
    private readonly casesMax: number,
  ) {
    this.cases = casesMin;
  }

  async keep<T>(work: () => Promise<T>): Promise<T> {
    const [startedMs, idleBeforeMs] = [performance.now(), performance.nodeTiming.idleTime];
    const result = await work();
    this.workedMs += performance.now() - startedMs;
    this.idleMs += performance.nodeTiming.idleTime - idleBeforeMs;
    if (this.workedMs < WINDOW_MS) return result;
    const idle = this.idleMs / this.workedMs;
    const factor = idle > IDLE.tooMuch ? 4 : idle < IDLE.none ? 0.5 : 1;
    this.cases = Math.max(this.casesMin, Math.min(this.casesMax, Math.floor(this.cases * factor)));
    [this.workedMs, this.idleMs] = [0, 0];
    return result;
  }
}
