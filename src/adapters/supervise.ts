import type { Agent, Call } from "../world/agent.js";
import type { Observation } from "../world/observation.js";
import { type Link, Lost } from "./link.js";
import { isTimeout, timedOut } from "./reply.js";
import { copiesWanted, givenUp, PROOFS, type TrackRecord } from "./track-record.js";

export interface Supervised<L extends Link> extends Pick<Agent, "batchMax" | "inFlightMax"> {
  /** Rejects with a `UsageError` if the agent can't be started. */
  start(): Promise<L>;
  attempt(link: L, calls: Call[]): Promise<(Observation | Lost)[]>;
  timeoutMs: number;
  /** How many copies of the agent may run at once, each on one suspect, when it hangs on many. */
  copiesMax: number;
  /** A second copy might find its port or its database taken, so one is tried out before any is trusted. */
  copiesMayClash?: boolean;
  signal: AbortSignal;
  /** Frees what outlives the links. */
  close?(): void;
}

/** Batches are pipelined until a call is lost. Then new ones wait, while each lost call is made again alone. */
type Phase = Pipelining | { kind: "isolating"; done: Promise<void> } | { kind: "closed" };
type Pipelining = { kind: "pipelining"; batches: Set<Promise<unknown>>; callsSinceIdle: number; suspects: Suspect[] };

interface Suspect {
  call: Call;
  lost: Lost;
  /** Among the calls that were lost together. One that was `behind` may never have been started. */
  place: "alone" | "first" | "behind";
  settle(observation: Promise<Observation>): void;
}

/** One copy of the agent. It is `used` once it has been given a call since it last started. */
type Copy<L> = { link?: Promise<L>; used?: boolean };

const BATCH_WHILE_UNSURE = 4;

const isAnswer = (result: Observation | Lost) => !(result instanceof Lost) && result.outcome === "answered";
const pipelining = (): Pipelining => ({ kind: "pipelining", batches: new Set(), callsSinceIdle: 0, suspects: [] });

/** Pipelines batches to an agent that may crash or hang, and blames a call only for what it does when asked alone. */
export class Supervisor<L extends Link> implements Agent {
  batchMax: number;
  readonly inFlightMax: number;
  private phase: Phase = pipelining();
  private readonly record: TrackRecord;
  private readonly main: Copy<L> = {};
  private readonly copies = new Set([this.main]);

  constructor(private readonly agent: Supervised<L>) {
    this.batchMax = Math.min(BATCH_WHILE_UNSURE, agent.batchMax);
    this.inFlightMax = agent.inFlightMax;
    const copies = agent.copiesMax === 1 ? "forbidden" : agent.copiesMayClash ? "untried" : "allowed";
    this.record = { hangs: { total: 0, inARow: 0 }, deaths: new Map(), slowestMs: 0, copies };
  }

  /** Starts the agent, so that wrong wiring shows before any case is run. */
  async open(): Promise<this> {
    await this.linkOf(this.main).catch(async (error) => {
      await this.close();
      throw error;
    });
    this.agent.signal.addEventListener("abort", this.close);
    return this;
  }

  async run(calls: Call[]): Promise<Observation[]> {
    while (this.phase.kind === "isolating") await this.phase.done;
    const pipeline = this.phase;
    if (pipeline.kind === "closed") throw this.whyStopped();
    pipeline.callsSinceIdle = calls.length + (pipeline.batches.size > 0 ? pipeline.callsSinceIdle : 0);
    const batch = this.attempt(this.main, calls).then((results) =>
      results.map((one, index) => (one instanceof Lost ? this.suspect(pipeline, calls[index] as Call, one) : one)),
    );
    pipeline.batches.add(batch);
    const results = await batch.finally(() => pipeline.batches.delete(batch));
    const observations = pipeline.suspects.length > 0 ? await Promise.all(results) : (results as Observation[]);
    const keepsHanging = observations.filter(isTimeout).length * 4 > calls.length || this.record.hangs.inARow >= PROOFS;
    const wanted = keepsHanging ? Math.max(BATCH_WHILE_UNSURE, this.copiesWanted()) : this.batchMax * 4;
    this.batchMax = Math.min(this.agent.batchMax, wanted);
    return observations;
  }

  readonly close = async (): Promise<void> => {
    this.phase = { kind: "closed" };
    this.agent.signal.removeEventListener("abort", this.close);
    await Promise.all([...this.copies].map(stop));
    this.agent.close?.();
  };

  private readonly whyStopped = () => this.agent.signal.reason ?? new Error("The agent has been closed.");
  private readonly copiesWanted = () => copiesWanted(this.record, this.agent.copiesMax, this.agent.timeoutMs);

  private throwIfStopped(): void {
    if (this.agent.signal.aborted || this.phase.kind === "closed") throw this.whyStopped();
  }

  private async linkOf(copy: Copy<L>): Promise<L> {
    const held = copy.link;
    const isGone = !held || (await held).lost;
    this.throwIfStopped();
    if (isGone && copy.link === held) Object.assign(copy, { used: false, link: stop(copy).then(this.agent.start) });
    return copy.link as Promise<L>;
  }

  private async attempt(copy: Copy<L>, calls: Call[]): Promise<(Observation | Lost)[]> {
    const results = await this.agent.attempt(await this.linkOf(copy), calls);
    this.throwIfStopped();
    copy.used = true;
    if (results.some((result) => !(result instanceof Lost))) {
      const answered = this.record.lastReply?.answered ?? calls[results.findIndex(isAnswer)];
      this.record.lastReply = { atMs: performance.now(), answered };
      this.record.hangs.inARow = 0;
    }
    return results;
  }

  private suspect(pipeline: Pipelining, call: Call, lost: Lost): Promise<Observation> {
    const isBehind = pipeline.suspects.some((other) => other.lost === lost);
    const place = isBehind ? "behind" : pipeline.callsSinceIdle === 1 ? "alone" : "first";
    if (this.phase === pipeline) this.phase = { kind: "isolating", done: this.isolate(pipeline) };
    else this.throwIfStopped();
    return new Promise((settle) => pipeline.suspects.push({ call, lost, place, settle }));
  }

  private async isolate({ batches, suspects }: Pipelining): Promise<void> {
    await Promise.allSettled(batches);
    const { record } = this;
    const [queue, startedMs] = [[...suspects], performance.now()];
    const helpers: Promise<unknown>[] = [];
    const addCopies = () => {
      while (this.copies.size < Math.min(this.copiesWanted(), queue.length)) helpers.push(this.withCopy(work));
    };
    // A run opens with edge cases, so an agent that has only ever hung is next tried on the plain ones at the end.
    const next = () =>
      record.lastReply || record.hangs.total === 0 || record.copies === "allowed" ? queue.shift() : queue.pop();
    const work = async (copy: Copy<L>) => {
      for (let suspect = next(); suspect; suspect = next()) {
        // It will very likely hang again, so those behind it needn't wait to see.
        if (suspect.place !== "behind" && suspect.lost.kind === "timeout" && record.hangs.total >= PROOFS) addCopies();
        const observation = this.judge(copy, suspect, startedMs);
        suspect.settle(observation);
        if (!(await observation.then(isTimeout, () => false))) continue;
        if (record.copies === "untried") await this.tryCopy(suspect.call).catch(() => {});
        addCopies();
      }
    };
    await work(this.main);
    for (const helper of helpers) await helper;
    if (this.phase.kind === "isolating") this.phase = pipelining();
  }

  private withCopy(work: (copy: Copy<L>) => Promise<void>): Promise<void> {
    const copy = {};
    this.copies.add(copy);
    return work(copy).finally(() => stop(copy).finally(() => this.copies.delete(copy)));
  }

  /** Allows copies if one can start and answer while the first is hanging. */
  private async tryCopy(hanging: Call): Promise<void> {
    const { record } = this;
    const answered = record.lastReply?.answered;
    if (!answered) return;
    record.copies = "forbidden";
    if (!(await this.attempt(this.main, [answered])).every(isAnswer)) return;
    const first = await this.linkOf(this.main);
    const hang = this.attempt(this.main, [hanging]).catch(() => {});
    await this.withCopy(async (copy) => {
      const startedMs = performance.now();
      if (!(await this.attempt(copy, [answered])).every(isAnswer) || first.lost) return;
      record.slowestMs = Math.max(record.slowestMs, performance.now() - startedMs);
      record.copies = "allowed";
    }).finally(() => Promise.all([first.close(), hang]));
  }

  private async judge(copy: Copy<L>, suspect: Suspect, waitingSinceMs: number): Promise<Observation> {
    const { timeoutMs } = this.agent;
    const result = givenUp(this.record, timeoutMs, waitingSinceMs) ?? (await this.askAlone(copy, suspect));
    if (!(result instanceof Lost)) return result;
    const { kind, message, stderr } = result;
    const { total, inARow } = this.record.hangs;
    this.record.hangs = kind === "timeout" ? { total: total + 1, inARow: inARow + 1 } : { total, inARow: 0 };
    const failure: Observation = kind === "timeout" ? timedOut(timeoutMs) : { outcome: "fault", fault: kind, message };
    return { ...failure, ...(stderr && { stderr }) };
  }

  private async askAlone(copy: Copy<L>, { call, lost, place }: Suspect): Promise<Observation | Lost> {
    const { record } = this;
    if (place === "alone" && lost.kind === "timeout" && record.hangs.total >= PROOFS) return lost;
    const ask = async () => {
      call.onRemade?.();
      return (await this.attempt(copy, [call]))[0] as Observation | Lost;
    };
    await this.linkOf(copy);
    const [wasUsed, startedMs] = [copy.used, performance.now()];
    const result = await ask();
    if (!(result instanceof Lost)) {
      // Copies that start together slow each other, which `copiesWanted` has already allowed for.
      if (wasUsed || this.copies.size === 1)
        record.slowestMs = Math.max(record.slowestMs, performance.now() - startedMs);
      return result;
    }
    if (result.kind === "timeout")
      return place === "behind" && record.hangs.total < PROOFS && record.lastReply ? ask() : result;
    const repeats = () => (record.deaths === "unreliable" ? 0 : (record.deaths.get(result.message) ?? 0));
    if (!wasUsed || repeats() >= PROOFS) return result;
    // A process that has served others may have died of what they left behind.
    const fresh = await ask();
    if (!(fresh instanceof Lost)) record.deaths = "unreliable";
    else if (record.deaths !== "unreliable") record.deaths.set(result.message, repeats() + 1);
    return fresh;
  }
}

async function stop(copy: Copy<Link>): Promise<void> {
  const link = await copy.link?.catch(() => undefined);
  await link?.close();
}
