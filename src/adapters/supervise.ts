import type { Agent, Call } from "../world/agent.js";
import type { Observation } from "../world/observation.js";
import { type Line, Lost } from "./line.js";
import { isTimeout, timedOut } from "./reply.js";

export interface Supervised<L extends Line> {
  /** Rejects with a `UsageError` if the agent can't be started. */
  start(): Promise<L>;
  attempt(line: L, calls: Call[]): Promise<(Observation | Lost)[]>;
  timeoutMs: number;
  batchMax: number;
  inFlightMax: number;
  /** How many copies of the agent may run at once, each on one suspect, when it hangs on many. */
  copiesMax: number;
  /** A second copy might find its port or its database taken, so one is tried out before any is trusted. */
  copiesMayClash?: boolean;
  signal: AbortSignal;
  /** Frees what outlives the lines. */
  close?(): void;
}

interface Suspect {
  call: Call;
  /** It was the oldest unanswered call, so it was really tried and not just waiting. */
  led: boolean;
  /** It led, and was lost to a timeout. */
  stalled: boolean;
  /** How it was lost, if nothing else was in flight at the time. */
  lostAlone: Lost | undefined;
  resolve(observation: Observation): void;
  reject(error: unknown): void;
}

interface Seat<L> {
  line?: Promise<L>;
  used: boolean;
}

const BATCH_WHILE_UNSURE = 4;
/** Once the agent has hung, or died in one way, this often, a suspect that does so alone gets no spare try. */
const PROOFS = 3;
/** After this many timeouts' worth of silence, the suspects left are handed back untried. */
const SILENT_TIMEOUTS_MAX = 6;

const isAnswer = (result: Observation | Lost) => !(result instanceof Lost) && result.outcome === "answered";

/** Pipelines batches to an agent that may crash or hang, and blames a call only for what it does when asked alone. */
export class Supervisor<L extends Line> implements Agent {
  batchMax: number;
  readonly inFlightMax: number;
  private readonly main: Seat<L> = { used: false };
  private readonly seats = new Set([this.main]);
  private readonly attempts = new Set<Promise<unknown>>();
  private readonly suspects: Suspect[] = [];
  private readonly blamed = new WeakSet<Lost>();
  private isolating: Promise<void> | undefined;
  private readonly provedDeaths = new Map<string, number>();
  /** It has died on a call that it then answered in a fresh process, so no death is ever taken on trust. */
  private diesLate = false;
  private copiesMax: number;
  private copiesUntried: boolean;
  /** A call that it has answered, by which to test a copy. */
  private control: Call | undefined;
  private closed = false;
  private timeouts = 0;
  private timeoutsInARow = 0;
  private begun = 0;
  private everHeard = false;
  private heardAt = 0;
  private slowestMs = 0;
  private readonly onAbort = () => void this.close();

  constructor(private readonly agent: Supervised<L>) {
    this.batchMax = Math.min(BATCH_WHILE_UNSURE, agent.batchMax);
    this.inFlightMax = agent.inFlightMax;
    this.copiesUntried = agent.copiesMayClash === true && agent.copiesMax > 1;
    this.copiesMax = this.copiesUntried ? 1 : agent.copiesMax;
  }

  /** Starts the agent, so that wrong wiring shows before any case is run. */
  async open(): Promise<this> {
    await this.lineOf(this.main).catch(async (error) => {
      await this.close();
      throw error;
    });
    this.agent.signal.addEventListener("abort", this.onAbort);
    return this;
  }

  async run(calls: Call[]): Promise<Observation[]> {
    while (this.isolating) await this.isolating;
    const idle = this.attempts.size === 0;
    const number = ++this.begun;
    const attempt = this.attempt(this.main, calls);
    this.attempts.add(attempt);
    const results = await attempt.finally(() => this.attempts.delete(attempt));
    const alone = idle && calls.length === 1 && number === this.begun;
    const observations = results.some((result) => result instanceof Lost)
      ? await Promise.all(
          results.map((one, index) => (one instanceof Lost ? this.suspect(calls[index] as Call, one, alone) : one)),
        )
      : (results as Observation[]);
    const hung = observations.filter(isTimeout).length;
    const keepsHanging = hung * 4 > calls.length || this.timeoutsInARow >= PROOFS;
    this.batchMax = Math.min(
      this.agent.batchMax,
      keepsHanging ? Math.max(BATCH_WHILE_UNSURE, this.copies()) : this.batchMax * 4,
    );
    return observations;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.agent.signal.removeEventListener("abort", this.onAbort);
    await Promise.all([...this.seats].map((seat) => this.vacate(seat)));
    this.agent.close?.();
  }

  private throwIfStopped(): void {
    this.agent.signal.throwIfAborted();
    if (this.closed) throw new Error("The agent has been closed.");
  }

  private async lineOf(seat: Seat<L>): Promise<L> {
    const held = seat.line;
    if (!held || (await held).lost) {
      this.throwIfStopped();
      if (seat.line === held)
        Object.assign(seat, { used: false, line: this.vacate(seat).then(() => this.agent.start()) });
    }
    return seat.line as Promise<L>;
  }

  private async vacate(seat: Seat<L>): Promise<void> {
    const line = await seat.line?.catch(() => undefined);
    await line?.close();
  }

  private async attempt(seat: Seat<L>, calls: Call[]): Promise<(Observation | Lost)[]> {
    this.throwIfStopped();
    const results = await this.agent.attempt(await this.lineOf(seat), calls);
    this.throwIfStopped();
    seat.used = true;
    if (results.some((result) => !(result instanceof Lost))) {
      this.timeoutsInARow = 0;
      this.everHeard = true;
      this.control ??= calls[results.findIndex(isAnswer)];
      this.heardAt = performance.now();
    }
    return results;
  }

  private suspect(call: Call, lost: Lost, alone: boolean): Promise<Observation> {
    return new Promise((resolve, reject) => {
      const led = !this.blamed.has(lost);
      this.suspects.push({
        call,
        led,
        stalled: led && lost.fault === "timeout",
        lostAlone: alone ? lost : undefined,
        resolve,
        reject,
      });
      this.blamed.add(lost);
      this.isolating ??= this.isolate();
    });
  }

  /** Copies compete for the processor, so they are added only as timeouts are proved, and never for a slow agent. */
  private copies(): number {
    const affordable = Math.floor(this.agent.timeoutMs / (2 * this.slowestMs));
    return Math.max(1, Math.min(this.copiesMax, 4 * this.timeouts, affordable));
  }

  private async isolate(): Promise<void> {
    await Promise.allSettled(this.attempts);
    this.heardAt = performance.now();
    const workers = new Set<Promise<void>>();
    const addCopies = () => {
      while (this.seats.size < Math.min(this.copies(), this.suspects.length)) {
        const copy = { used: false };
        this.seats.add(copy);
        workers.add(work(copy).then(() => this.vacate(copy).finally(() => this.seats.delete(copy))));
      }
    };
    const work = async (seat: Seat<L>) => {
      for (let suspect = this.nextSuspect(); suspect; suspect = this.nextSuspect()) {
        // It will very likely hang again, so those behind it needn't wait to see.
        if (suspect.stalled && this.timeouts >= PROOFS) addCopies();
        if (!(await this.judge(seat, suspect).catch(suspect.reject))) continue;
        if (this.copiesUntried && this.control) await this.tryCopy(this.control, suspect.call).catch(() => {});
        addCopies();
      }
    };
    while (this.suspects.length > 0) {
      await work(this.main);
      for (const worker of workers) await worker;
    }
    this.isolating = undefined;
  }

  /** Allows copies if one can start and answer while the first is hanging. */
  private async tryCopy(control: Call, hanging: Call): Promise<void> {
    this.copiesUntried = false;
    if (!(await this.attempt(this.main, [control])).every(isAnswer)) return;
    const first = await this.lineOf(this.main);
    const hang = this.attempt(this.main, [hanging]).catch(() => {});
    const copy = { used: false };
    this.seats.add(copy);
    try {
      const startedAt = performance.now();
      if (!(await this.attempt(copy, [control])).every(isAnswer) || first.lost) return;
      this.slowestMs = Math.max(this.slowestMs, performance.now() - startedAt);
      this.copiesMax = this.agent.copiesMax;
    } finally {
      await Promise.all([this.vacate(copy), first.close(), hang]);
      this.seats.delete(copy);
    }
  }

  /** A run opens with edge cases, so an agent that has only ever hung is next tried on the plain ones at the end. */
  private nextSuspect(): Suspect | undefined {
    return this.everHeard || this.timeouts === 0 || this.copiesMax > 1 ? this.suspects.shift() : this.suspects.pop();
  }

  /** What a suspect gets once the agent has been silent for too long to be worth waiting for. */
  private givenUp(): Observation | undefined {
    const { timeoutMs } = this.agent;
    if (this.timeoutsInARow < PROOFS) return undefined;
    const silence = `no answer within ${timeoutMs} ms on its last ${this.timeoutsInARow} calls`;
    if (!this.everHeard && this.copiesMax === 1) {
      const message = `It gave ${silence}, and has never answered. If it needs longer, raise "timeoutMs".`;
      return { outcome: "unavailable", message, fatal: true };
    }
    if (performance.now() - this.heardAt <= SILENT_TIMEOUTS_MAX * timeoutMs) return undefined;
    return { outcome: "unavailable", message: `Not asked again: the agent gave ${silence}.` };
  }

  /** Settles one suspect, and says whether it hung. */
  private async judge(seat: Seat<L>, suspect: Suspect): Promise<boolean> {
    const result = this.givenUp() ?? (await this.askAlone(seat, suspect));
    if (!(result instanceof Lost)) {
      suspect.resolve(result);
      return false;
    }
    const { fault, message, stderr } = result;
    const hung = fault === "timeout";
    this.timeouts += Number(hung);
    this.timeoutsInARow = hung ? this.timeoutsInARow + 1 : 0;
    const observation: Observation = hung ? timedOut(this.agent.timeoutMs) : { outcome: "fault", fault, message };
    suspect.resolve({ ...observation, ...(stderr && { stderr }) });
    return hung;
  }

  private async askAlone(seat: Seat<L>, { call, led, lostAlone }: Suspect): Promise<Observation | Lost> {
    if (lostAlone?.fault === "timeout" && this.timeouts >= PROOFS) return lostAlone;
    const ask = async () => (await this.attempt(seat, [call]))[0] as Observation | Lost;
    await this.lineOf(seat);
    const { used } = seat;
    const startedAt = performance.now();
    const result = await ask();
    if (!(result instanceof Lost)) {
      // Copies that start together slow each other, which `copies` has already allowed for.
      if (used || this.seats.size === 1) this.slowestMs = Math.max(this.slowestMs, performance.now() - startedAt);
      return result;
    }
    if (result.fault === "timeout") return !led && this.timeouts < PROOFS && this.everHeard ? ask() : result;
    const deaths = () => this.provedDeaths.get(result.message) ?? 0;
    if (!used || (!this.diesLate && deaths() >= PROOFS)) return result;
    // A process that has served others may have died of what they left behind.
    const fresh = await ask();
    if (fresh instanceof Lost) this.provedDeaths.set(result.message, deaths() + 1);
    else this.diesLate = true;
    return fresh;
  }
}
