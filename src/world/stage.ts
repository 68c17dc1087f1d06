import * as z from "zod";
import { formatInstant } from "../cases/instant.js";
import { UsageError } from "../ledger/usage-error.js";
import type { Caller, Part } from "./caller.js";
import { crashed, PlayEnded, ToolError } from "./errors.js";
import type { Handlers, Step, WorldContext } from "./handlers.js";
import type { WorldSettings } from "./settings.js";
import { DEFAULT_SECRET } from "./signature.js";
import { Switchboard } from "./switchboard.js";
import { type Tools, worldTools } from "./tools.js";
import type { World } from "./world.js";

const DEFAULT_PATIENCE_MS = 100;

/** Copied for each caller, so that every set of tools has one shape and is quick to fill. */
const noTools: Record<string, unknown> = Object.fromEntries(worldTools.map(({ name }) => [name, undefined]));

export type Ending<Value> = { troubled: boolean } & ({ ok: true; value: Value } | { ok: false; error: unknown });

/** Calls an agent's handlers, each with tools of its own. */
export class Stage {
  readonly switchboard: Switchboard;
  readonly patienceMs: number;
  readonly secret: string;
  extraContext: object | undefined;
  /** The last of these is the one whose turn it is, to which a vendor's calls are put down. */
  private running: Caller[] = [];

  constructor(
    readonly world: World,
    public handlers: Handlers,
    public attemptId: string,
    private readonly settings: WorldSettings,
  ) {
    this.patienceMs = settings.patienceMs ?? DEFAULT_PATIENCE_MS;
    this.secret = settings.webhookSecret ?? DEFAULT_SECRET;
    this.switchboard = new Switchboard(world);
    this.switchboard.onTurn = (caller) => this.running.sort((a, b) => Number(a === caller) - Number(b === caller));
  }

  /** Rejects only when the play can't go on. */
  async invoke<Value>(part: Part, handler: (context: WorldContext) => Value): Promise<Ending<Awaited<Value>>> {
    const { role, copy, gate, isFirst, isRetry } = part;
    const by: Caller = {
      role,
      copy,
      gate,
      isFirst,
      isRetry,
      calls: 0,
      writes: 0,
      crashed: false,
      ended: false,
      troubled: false,
      abandon() {},
    };
    this.running.push(by);
    try {
      const value = await new Promise<Awaited<Value>>((resolve, reject) => {
        by.abandon = reject;
        Promise.resolve(handler(this.contextFor(by))).then(resolve, reject);
      });
      if (by.crashed) throw crashed();
      return { ok: true, value, troubled: by.troubled };
    } catch (error) {
      // An agent may well pass on, as its own outage, one that was injected.
      const passedOn = by.troubled && error instanceof PlayEnded && error.observation.outcome === "unavailable";
      if (error instanceof UsageError || (error instanceof PlayEnded && !passedOn)) throw error;
      return { ok: false, error: by.crashed ? crashed() : error, troubled: by.troubled };
    } finally {
      by.ended = true;
      this.running = this.running.filter((other) => other !== by);
    }
  }

  async vendorCall<Result>(step: Step, commit: () => Result): Promise<Result> {
    const by = this.running.at(-1);
    return by ? this.switchboard.call(by, step, commit) : commit();
  }

  private contextFor(by: Caller): WorldContext {
    const tools = { ...noTools };
    for (const tool of worldTools) tools[tool.name] = (input: unknown) => this.callTool(by, tool, input);
    const context: WorldContext = {
      attemptId: this.attemptId,
      now: formatInstant(this.world.nowSeconds),
      webhookSecret: this.secret,
      approvalThreshold: this.settings.approvalThreshold,
      tools: tools as Tools,
    };
    return this.extraContext ? { ...context, ...this.extraContext } : context;
  }

  private callTool(by: Caller, tool: (typeof worldTools)[number], raw: unknown): Promise<unknown> {
    const { name, access } = tool;
    const { data: parameters, error } = tool.input.safeParse(raw ?? {});
    if (error) {
      return this.switchboard.call(by, { name, access: "read" }, () => {
        throw new ToolError(400, "invalid_input", `${name} was given bad input. ${z.prettifyError(error)}`);
      });
    }
    const call = { name, access, idempotencyKey: parameters.idempotencyKey as string | undefined, parameters, tool };
    return this.switchboard.call(by, call, () => tool.handler(parameters, this.world, by.role === "webhook"));
  }
}
