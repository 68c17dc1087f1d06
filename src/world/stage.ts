import { z } from "zod";
import { formatInstant } from "../cases/instant.js";
import type { Entry } from "../ledger/entry.js";
import { UsageError } from "../ledger/usage-error.js";
import { PlayEnded, ToolError } from "./errors.js";
import type { Step, WorldContext } from "./handlers.js";
import type { Gate } from "./interleave.js";
import { type Executed, Processor } from "./processor.js";
import type { WorldSettings } from "./settings.js";
import { DEFAULT_SECRET } from "./signature.js";
import { describeEntries } from "./tools/books.js";
import { type Tools, worldTools } from "./tools.js";
import type { World } from "./world.js";

const CALLS_MAX = 200;
const DEFAULT_PATIENCE_MS = 100;

export const outsideEntries: Entry[] = [
  { account: "accounts_receivable", debit: 5000, credit: 0, memo: "Another invoice" },
  { account: "deferred_revenue", debit: 0, credit: 5000, memo: "Another invoice" },
];

/** Who is calling. `backstage` is setup, observe or teardown, which meet no faults and leave no timeline. */
export interface Part {
  role: "operation" | "webhook" | "backstage";
  copy?: 1 | 2;
  gate?: Gate;
}

interface Invocation extends Part {
  calls: number;
  crashed: boolean;
  /** One of its calls failed, which excuses its own failure. */
  troubled: boolean;
  abandon(reason: Error): void;
}

export type Ending<Value> = { troubled: boolean } & ({ ok: true; value: Value } | { ok: false; error: unknown });

interface Words<Result> {
  asked?: (() => string) | undefined;
  told?: ((result: Result) => string) | undefined;
}

const crash = () => new ToolError(503, "crashed", "The agent has crashed: nothing more that it calls has any effect.");
const outage = () => new ToolError(503, "unavailable", "The service is briefly unavailable.");

/** Calls an agent's handlers, and carries out each of their calls under the schedule. */
export class Stage {
  readonly patienceMs: number;
  readonly secret: string;
  /** What the agent has done, which tells which faults make sense for it. */
  readonly habits = { readsInvoice: false, updatesSubscription: false, callsOnEvent: false, writesOnEvent: false };
  /** Counts the writes that were carried out. */
  writes = 0;
  attemptId: string;
  extraContext: object | undefined;
  /** Called when a write has caused events, before its reply. */
  duringCall: () => Promise<void> | undefined = () => undefined;
  private readonly processor: Processor;
  private readonly keyNumbers = new Map<string, number>();
  /** The last of these is the one that is running, to which a vendor's calls are put down. */
  private readonly running = new Set<Invocation>();

  constructor(
    readonly world: World,
    attemptId: string,
    private readonly settings: WorldSettings,
  ) {
    this.attemptId = attemptId;
    this.processor = new Processor(world);
    this.patienceMs = settings.patienceMs ?? DEFAULT_PATIENCE_MS;
    this.secret = settings.webhookSecret ?? DEFAULT_SECRET;
  }

  /** Rejects only when the play can't go on. */
  async invoke<Value>(part: Part, handler: (context: WorldContext) => Value): Promise<Ending<Awaited<Value>>> {
    const { role, copy, gate } = part;
    const invocation: Invocation = { role, copy, gate, calls: 0, crashed: false, troubled: false, abandon() {} };
    this.running.add(invocation);
    try {
      const value = await new Promise<Awaited<Value>>((resolve, reject) => {
        invocation.abandon = reject;
        Promise.resolve(handler(this.contextFor(invocation))).then(resolve, reject);
      });
      if (invocation.crashed) throw crash();
      return { ok: true, value, troubled: invocation.troubled };
    } catch (error) {
      // An agent may well pass on, as its own outage, one that was injected.
      const passedOn = invocation.troubled && error instanceof PlayEnded && error.observation.outcome === "unavailable";
      if (error instanceof UsageError || (error instanceof PlayEnded && !passedOn)) throw error;
      return { ok: false, error: invocation.crashed ? crash() : error, troubled: invocation.troubled };
    } finally {
      this.running.delete(invocation);
    }
  }

  async vendorCall<Result>(step: Step, commit: () => Result): Promise<Result> {
    const invocation = [...this.running].at(-1);
    return invocation ? this.call(invocation, step, commit, {}) : commit();
  }

  private contextFor(invocation: Invocation): WorldContext {
    const tools: Record<string, unknown> = {};
    for (const tool of worldTools) tools[tool.name] = (input: unknown) => this.callTool(invocation, tool, input);
    const { approvalThreshold } = this.settings;
    return {
      attemptId: this.attemptId,
      now: formatInstant(this.world.nowSeconds),
      webhookSecret: this.secret,
      ...(approvalThreshold !== undefined && { approvalThreshold }),
      ...this.extraContext,
      tools: tools as Tools,
    };
  }

  private callTool(invocation: Invocation, tool: (typeof worldTools)[number], raw: unknown): Promise<unknown> {
    const { name, access, asked, told } = tool;
    const { data: input, error } = tool.input.safeParse(raw ?? {});
    if (error) {
      return this.call(
        invocation,
        { name, access: "read" },
        () => {
          throw new ToolError(400, "invalid_input", `${name} was given bad input. ${z.prettifyError(error)}`);
        },
        {},
      );
    }
    if (name === "retrieve_invoice") this.habits.readsInvoice = true;
    if (name === "update_subscription") this.habits.updatesSubscription = true;
    const step = { name, access, idempotencyKey: input.idempotencyKey as string | undefined, parameters: input };
    const commit = () => tool.handler(input, this.world, invocation.role === "webhook");
    return this.call(invocation, step, commit, { asked: asked && (() => asked(input, this.world)), told });
  }

  private async call<Result>(by: Invocation, step: Step, commit: () => Result, words: Words<Result>): Promise<Result> {
    if (++by.calls > CALLS_MAX) {
      by.abandon(new Error(`It made more than ${CALLS_MAX} tool calls without finishing.`));
      // Another error would only feed a loop that retries on errors.
      return new Promise(() => {});
    }
    if (by.role === "backstage") return commit();
    const turn = by.gate?.();
    if (turn) {
      await turn;
      if (this.running.delete(by)) this.running.add(by);
    }
    try {
      if (by.crashed) throw crash();
      const at = this.begin(by, step);
      const { result, reply } = this.execute(by, step, commit, words);
      if (step.access === "read") return result;
      const delivering = this.world.events.length > 0 ? this.duringCall() : undefined;
      if (delivering) await delivering;
      try {
        reply();
      } finally {
        this.finishWrite(by, step, at);
      }
      return result;
    } catch (error) {
      by.troubled = true;
      throw error;
    }
  }

  /** Counts the call, and throws if a fault keeps it from starting. */
  private begin(by: Invocation, step: Step): number {
    const counter = step.access === "read" ? "read" : "write";
    const at = ++this.world.injector.counts[counter];
    this.world.nowSeconds++;
    if (by.role === "webhook") {
      this.habits.callsOnEvent = true;
      this.habits.writesOnEvent ||= counter === "write";
    }
    if (counter === "write") this.crashIfDue(by, step, at, "before");
    this.failIfDue(by, step, at, counter, "fails and changes nothing");
    return at;
  }

  private execute<Result>(by: Invocation, step: Step, commit: () => Result, words: Words<Result>): Executed<Result> {
    try {
      const executed =
        step.access === "processor"
          ? this.processor.execute(step, commit)
          : { result: commit(), replayed: false, reply() {} };
      if (step.access !== "read" && !executed.replayed) this.writes++;
      if (this.world.recording) {
        this.noteCall(by, step, words, executed.replayed ? "the stored reply" : words.told?.(executed.result));
      }
      return executed;
    } catch (error) {
      if (error instanceof ToolError) this.noteCall(by, step, words, `${error.status} ${error.code}`);
      throw error;
    }
  }

  private finishWrite(by: Invocation, step: Step, at: number): void {
    if (this.world.injector.fire("outside-write", at)) {
      this.world.postings.push({ entries: outsideEntries });
      this.world.note("fault", `Someone else posts: ${describeEntries(outsideEntries)}`);
    }
    this.crashIfDue(by, step, at, "after");
    this.failIfDue(by, step, at, "reply", "commits, but its reply is lost");
  }

  private crashIfDue(by: Invocation, step: Step, at: number, when: string): void {
    if (!this.world.injector.fire("crash", at, when)) return;
    by.crashed = true;
    this.world.note("fault", `${copyLabel(by)}The agent crashes ${when} ${step.name}`);
    throw crash();
  }

  private failIfDue(by: Invocation, step: Step, at: number, mode: string, how: string): void {
    const fault = this.world.injector.due("error", at, mode);
    if (!fault) return;
    this.world.injector.record(fault, step.access === "processor" ? step.name : undefined);
    this.world.note("fault", `${copyLabel(by)}${step.name} ${how}`);
    throw outage();
  }

  /** Keys are numbered: that shows a fresh one at a glance, and a random one doesn't change the timeline. */
  private noteCall(by: Invocation, step: Step, { asked }: Words<never>, outcome: string | undefined): void {
    const key = step.idempotencyKey;
    if (key !== undefined && !this.keyNumbers.has(key)) this.keyNumbers.set(key, this.keyNumbers.size + 1);
    const keyWords = key === undefined ? "" : ` (key ${this.keyNumbers.get(key)})`;
    const text = `${copyLabel(by)}${step.name}${asked ? ` ${asked()}` : ""}${keyWords}${outcome ? `: ${outcome}` : ""}`;
    this.world.note(step.name === "post_entries" ? "posting" : "tool", text);
  }
}

export const copyLabel = ({ copy }: Pick<Part, "copy">) => (copy ? `[copy ${copy}] ` : "");
