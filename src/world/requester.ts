import { agentFailure, messageOf } from "./errors.js";
import type { Fault } from "./fault-schedule.js";
import { copyLabel, type HandlerTask, type Operation } from "./handler-call.js";
import type { WorldContext } from "./handlers.js";
import { describePlan } from "./holdings.js";
import { interleave } from "./interleave.js";
import type { Observer } from "./observe.js";
import type { Stage } from "./stage.js";
import { talkInWorld } from "./talk/in-world.js";
import { isCarriedOut, type Talk } from "./talk/record.js";

/** Asks the agent for one operation, and keeps how it answered. */
export class Requester {
  /** Some attempt has succeeded. */
  succeeded = false;
  /** No retry is due: the last attempt succeeded, as did any copy beside it, or the retries have run out. */
  finished = false;
  returned: unknown;
  /** What the agent last threw, if no attempt has succeeded. */
  failure: string | undefined;
  /** `idle`: it returned without writing, though nothing had happened that could tell it to wait. */
  firstEffort: "wrote" | "idle" | "other" | undefined;
  /** How many payments the agent had made when the world changed the subscription in the agent's place. */
  announcedAfter: number | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly observer: Observer,
    readonly operation: Operation,
    /** The same request in a pass without faults. Undefined when this is it: a throw then ends the play. */
    readonly rehearsal: Requester | undefined,
  ) {}

  /** A `rival` is another request, which the schedule has in flight at the same time. */
  async first(rival?: Requester): Promise<void> {
    const { switchboard, handlers, world } = this.stage;
    const { calls, writes } = switchboard;
    const fault = world.injector.due(rival ? "overlap" : "double-submit");
    if (fault) await this.together(rival ?? this, fault);
    else await this.attempt({});
    const hadNoReason = world.injector.fired.length === 0 || (switchboard.calls === calls && !handlers.observe);
    this.firstEffort = switchboard.writes > writes ? "wrote" : this.finished && hadNoReason ? "idle" : "other";
  }

  async again(): Promise<void> {
    await this.attempt({ isRetry: true });
  }

  private async together(other: Requester, fault: Fault & { kind: "overlap" | "double-submit" }): Promise<void> {
    const hasRival = other !== this;
    const start = (copy: 1 | 2, awaitTurn: HandlerTask["awaitTurn"]) =>
      (copy === 1 ? this : other).attempt({ copy, hasRival, awaitTurn });
    const { results } = await interleave(start, fault, this.stage.patienceMs);
    this.stage.world.injector.record(fault);
    if (!hasRival) this.finished = results.every(Boolean);
  }

  private async attempt(manner: Omit<HandlerTask, "role">): Promise<boolean> {
    const { world } = this.stage;
    const { timeline } = world;
    const { operation } = this;
    const label = copyLabel(manner);
    const start = timeline.steps.length;
    timeline.add("delivery", `${label}The agent is asked to ${this.asked()}${manner.isRetry ? " again" : ""}`);
    const ending = await this.stage.invoke({ role: "operation", operation, ...manner }, (context) => this.run(context));
    if (!ending.ok && !this.rehearsal) throw agentFailure("crash", messageOf(ending.error));
    if (!manner.copy) await this.observer.glance();
    const thrown = ending.ok ? undefined : world.scrub(messageOf(ending.error));
    timeline.add("reply", `${label}The operation ${ending.ok ? "returns" : `fails: ${thrown}`}`);
    if (manner.isRetry) timeline.foldRepeat(start);
    if (ending.ok) this.returned = ending.value;
    this.finished = ending.ok;
    this.succeeded ||= ending.ok;
    this.failure = this.succeeded ? undefined : thrown;
    return ending.ok;
  }

  private run(context: WorldContext): unknown {
    const { stage, observer, operation } = this;
    const { conversation } = stage.options;
    if (!conversation) return stage.handlers.run(stage.world.copyRequest(operation), context);
    return talkInWorld({ stage, observer, operation }, context, conversation.script, this.talk);
  }

  /** The conversation that is kept, if this is the case's own request, without faults. */
  private get talk(): Talk | undefined {
    const { conversation } = this.stage.options;
    return !this.rehearsal && conversation?.attemptId === this.operation.attemptId ? conversation.talk : undefined;
  }

  /** The conversation ended without the change, or with it made twice, so there is nothing for the world to follow up. */
  get cameToNothing(): boolean {
    return this.talk !== undefined && !isCarriedOut(this.talk);
  }

  /** A report shows the case, but not the requests that come after it. */
  private asked(): string {
    const { operation, plan, newPlan, currencyDecimals } = this.operation.request;
    if (this.operation === this.stage.world.first || !newPlan) return operation;
    return `${operation} from ${describePlan(plan, currencyDecimals)} to ${describePlan(newPlan, currencyDecimals)}`;
  }
}
