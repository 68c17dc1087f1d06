import { DAY_SECONDS } from "../billing/calendar.js";
import { injected, ToolError } from "./errors.js";
import { processorFailures } from "./fault-kinds.js";
import type { ProcessorMode } from "./fault-schedule.js";
import type { WorldCall } from "./handlers.js";
import type { World } from "./world.js";

const KEY_LIFE_SECONDS = DAY_SECONDS;

// A hang and a timeout after the commit read alike on purpose: a real caller can't tell them apart either.
const failures: Record<ProcessorMode, [status: number, code: string, message: string]> = {
  "500": [500, "api_error", "The processor had an internal error."],
  invalid: [400, "invalid_request", "The processor rejected the request as invalid."],
  hang: [504, "timeout", "The processor did not answer in time."],
  down: [503, "unavailable", "The processor is unavailable."],
  timeout: [504, "timeout", "The processor did not answer in time."],
  "502": [502, "bad_gateway", "The processor's gateway gave a bad reply."],
};

interface Stored {
  request: string;
  atSeconds: number;
  inFlight: boolean;
  json?: string;
  error?: ToolError;
}

export interface Executed<Result> {
  result: Result;
  replayed?: true;
  /** Ends the call. Throws if its reply is to be lost. */
  reply?(): void;
}

/** Stands between a caller and a write at the processor: idempotency keys as Stripe keeps them, and its faults. */
export class Processor {
  private readonly stored = new Map<string, Stored>();
  private readonly broken = new Map<string, ProcessorMode>();

  /** The name of each call that committed, and of each that was refused with the commits that came before it. */
  private readonly commits: string[] = [];
  private readonly refusals: { name: string; commitsBefore: number }[] = [];

  constructor(private readonly world: World) {}

  /** Whether it refused an undo, taken to be any call beyond those of the pass without faults. */
  refusedAnInverse(usual: Processor): boolean {
    return this.refusals.some(({ name, commitsBefore }) => commitsBefore >= usual.commitsOf(name));
  }

  execute<Result>({ name, idempotencyKey, parameters }: WorldCall, commit: () => Result): Executed<Result> {
    const { injector, nowSeconds } = this.world;
    const request = `${name} ${JSON.stringify(parameters)}`;
    const earlier = idempotencyKey === undefined ? undefined : this.stored.get(idempotencyKey);
    if (earlier && nowSeconds - earlier.atSeconds < KEY_LIFE_SECONDS) return replay(earlier, request);

    const fault = injector.dueAtCall("processor", ++injector.counts.processor, name);
    if (fault) injector.record(fault, name);
    const mode = this.broken.get(name) ?? fault?.mode;
    if (mode === "invalid" || mode === "down") this.broken.set(name, mode);
    if (mode === "invalid" || mode === "down" || mode === "hang") throw this.failure(name, mode);

    const stored: Stored = { request, atSeconds: nowSeconds, inFlight: false };
    const keep = () => idempotencyKey === undefined || this.stored.set(idempotencyKey, stored);
    try {
      if (mode === "500") throw this.failure(name, mode);
      const result = commit();
      this.commits.push(name);
      stored.json = JSON.stringify(result ?? null);
      stored.inFlight = true;
      keep();
      const reply = () => {
        stored.inFlight = false;
        if (mode) throw this.failure(name, mode);
      };
      return { result, reply };
    } catch (error) {
      // A request that fails validation never began to execute, so its key stays free.
      if (error instanceof ToolError && error.status !== 400 && error.status !== 404) {
        stored.error = error;
        keep();
      }
      throw error;
    }
  }

  private commitsOf(name: string): number {
    return this.commits.filter((other) => other === name).length;
  }

  private failure(name: string, mode: ProcessorMode): ToolError {
    if (mode === "500" || mode === "invalid" || mode === "down")
      this.refusals.push({ name, commitsBefore: this.commitsOf(name) });
    this.world.timeline.add("fault", `${name} ${processorFailures[mode]}`);
    return injected(...failures[mode]);
  }
}

function replay<Result>({ request, inFlight, error, json }: Stored, again: string): Executed<Result> {
  if (request !== again) {
    throw new ToolError(400, "idempotency_error", "This idempotency key was first used with other parameters.");
  }
  if (inFlight) throw new ToolError(409, "idempotency_key_in_use", "A request with this key is still in progress.");
  if (error) throw error;
  return { result: JSON.parse(json as string), replayed: true };
}
