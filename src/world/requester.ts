import { agentFailure, messageOf } from "./errors.js";
import { copyLabel, type HandlerTask } from "./handler-call.js";
import { interleave } from "./interleave.js";
import type { Observer } from "./observe.js";
import type { Stage } from "./stage.js";

/** Asks the agent for the operation, and keeps how it answered. Each way of asking gives whether it succeeded. */
export class Requester {
  /** Some attempt has succeeded. */
  succeeded = false;
  returned: unknown;
  /** What the agent last threw, if no attempt has succeeded. */
  failure: string | undefined;
  /** `idle`: it returned without writing, though nothing had happened that could tell it to wait. */
  firstEffort: "wrote" | "idle" | "other" | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly observer: Observer,
    /** With no faults, a throw is the agent's own failure, and ends the play. */
    private readonly mayFail: boolean,
  ) {}

  async first(): Promise<boolean> {
    const { switchboard, handlers, world } = this.stage;
    const { calls, writes } = switchboard;
    const finished = await this.onceOrTwice();
    const hadNoReason = world.injector.fired.length === 0 || (switchboard.calls === calls && !handlers.observe);
    this.firstEffort ??= switchboard.writes > writes ? "wrote" : finished && hadNoReason ? "idle" : "other";
    return finished;
  }

  again(): Promise<boolean> {
    return this.attempt({ role: "operation", isRetry: true });
  }

  private async onceOrTwice(): Promise<boolean> {
    const { injector } = this.stage.world;
    const fault = injector.due("double-submit");
    if (!fault) return this.attempt({ role: "operation" });
    const start = (copy: 1 | 2, awaitTurn: HandlerTask["awaitTurn"]) =>
      this.attempt({ role: "operation", copy, awaitTurn });
    const { results } = await interleave(start, fault, this.stage.patienceMs);
    injector.record(fault);
    return results.every(Boolean);
  }

  private async attempt(task: HandlerTask): Promise<boolean> {
    const { world, handlers } = this.stage;
    const { timeline, request } = world;
    const label = copyLabel(task);
    const start = timeline.steps.length;
    timeline.add("delivery", `${label}The agent is asked to ${request.operation}${task.isRetry ? " again" : ""}`);
    const ending = await this.stage.invoke(task, (context) => handlers.run(world.copyRequest(), context));
    if (!ending.ok && !this.mayFail) throw agentFailure("crash", messageOf(ending.error));
    if (!task.copy) await this.observer.glance();
    const thrown = ending.ok ? undefined : world.scrub(messageOf(ending.error));
    timeline.add("reply", `${label}The operation ${ending.ok ? "returns" : `fails: ${thrown}`}`);
    if (task.isRetry) timeline.foldRepeat(start);
    if (ending.ok) this.returned = ending.value;
    this.succeeded ||= ending.ok;
    this.failure = this.succeeded ? undefined : thrown;
    return ending.ok;
  }
}
