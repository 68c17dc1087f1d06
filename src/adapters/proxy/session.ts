import type { Observation } from "../../world/observation.js";
import { turnIn } from "../openai/dialects.js";
import { type Exchange, problemIn, type Route } from "../openai/exchange.js";
import { ModelFailure, Outage } from "../openai/failures.js";
import type { Meter } from "../openai/meter.js";
import type { Line } from "../openai/replies.js";
import { isTimeout } from "../reply.js";
import { newMessagesIn } from "./history.js";
import { errorReply, type Served, type Tenant } from "./server.js";
import { leavesOutUsage, withoutUsageChunk } from "./stream-usage.js";

export interface Limits {
  requestsMax: number;
  timeoutMs: number;
}

/** The requests of one call, and what they say of whose failure it was. */
export class Session implements Tenant {
  #requests = 0;
  /** Why no more of its requests are passed on: an `Outage`, a `ModelFailure`, or what ends the whole run. */
  #stopped: unknown;
  /** What the provider made of the model's latest reply, if it turned that down. */
  #slip: ModelFailure | undefined;
  /** Why its latest request was for none of the APIs, if it was. */
  #misuse: string | undefined;
  #latest: Promise<boolean> = Promise.resolve(true);
  readonly #deliveries: Promise<boolean>[] = [];
  #waiting = { requests: 0, sinceMs: 0, totalMs: 0 };

  constructor(
    private readonly line: Line,
    private readonly meter: Meter,
    private readonly limits: Limits,
  ) {}

  async ask(body: Record<string, unknown>, route: Route, delivered: Promise<boolean>): Promise<Served> {
    const { requestsMax } = this.limits;
    if (++this.#requests > requestsMax) {
      const message = `The agent was still calling its model after ${requestsMax} requests ("requestsMax").`;
      this.#stopped ??= new ModelFailure("endless-loop", message);
    }
    this.#latest = delivered;
    this.#deliveries.push(delivered);
    if (this.#waiting.requests++ === 0) this.#waiting.sinceMs = performance.now();
    try {
      if (this.#stopped) throw this.#stopped;
      const exchange = await this.line.send(body, route);
      this.#note(body, route, exchange);
      const { status, stream } = exchange;
      if (stream === undefined) return { status, text: JSON.stringify(exchange.body) };
      return { status, text: leavesOutUsage(body, route.api) ? withoutUsageChunk(stream) : stream, isStream: true };
    } catch (error) {
      this.#stopped ??= error;
      return errorReply(error instanceof Error ? error.message : "The run was stopped.");
    } finally {
      if (--this.#waiting.requests === 0) this.#waiting.totalMs += performance.now() - this.#waiting.sinceMs;
    }
  }

  refuse(why: string): Served {
    this.#misuse ??= why;
    return errorReply(why, 404);
  }

  /** What the agent's result comes to. An agent that met an outage was not tested, whatever it then answered. */
  async judge(observation: Observation): Promise<Observation> {
    const { requests, sinceMs, totalMs } = this.#waiting;
    const waitedMs = totalMs + (requests > 0 ? performance.now() - sinceMs : 0);
    // A request that the agent didn't wait for is paid for all the same.
    await Promise.all(this.#deliveries);
    const failure = this.#stopped ?? (await this.#blame(observation, waitedMs));
    if (failure instanceof Outage) {
      this.meter.transcript.push({ role: "provider", content: failure.message });
      return { outcome: "unavailable", message: failure.message, ...failure.details };
    }
    if (failure && !(failure instanceof ModelFailure)) throw failure;
    if (observation.outcome !== "unavailable") this.line.keep();
    if (!(failure instanceof ModelFailure)) return observation;
    const evidence = observation.outcome === "fault" && observation;
    return { ...evidence, outcome: "fault", fault: failure.property, message: failure.message };
  }

  async #blame(observation: Observation, waitedMs: number): Promise<Outage | ModelFailure | undefined> {
    const { timeoutMs } = this.limits;
    if (isTimeout(observation)) {
      if (waitedMs < timeoutMs / 2) return undefined;
      return new Outage(`The provider took most of the call's ${timeoutMs} ms. If it needs longer, raise "timeoutMs".`);
    }
    if (this.line.isRecorded && this.#requests === 0 && observation.outcome === "answered") {
      const message =
        "It answered without the replies that were recorded, so it may be paying for others. Point its SDK at context.modelUrl, and record again.";
      return new Outage(message, { fatal: true });
    }
    const crash = observation.outcome === "fault" && observation.fault === "crash" ? observation.message : undefined;
    // A process that dies hangs up too, but not because the provider was slow.
    if (!(await this.#latest) && !crash?.startsWith("The process "))
      return new Outage("The agent stopped waiting for its provider. Raise the timeout of its SDK.");
    if (crash === undefined) return undefined;
    return this.#misuse ? new Outage(this.#misuse) : this.#slip;
  }

  #note(body: Record<string, unknown>, { api }: Route, exchange: Exchange): void {
    const { meter } = this;
    const turn = turnIn(exchange, api);
    meter.add(exchange, turn, typeof body.model === "string" ? body.model : undefined);
    meter.transcript.push(...newMessagesIn(body, meter.transcript));
    this.#slip = turn ? meter.said(turn) : meter.refused(problemIn(exchange));
    this.#misuse = undefined;
  }
}
