import type { Chart } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import type { AgentRequest } from "../cases/request.js";
import type { Standing, Written } from "./holdings.js";
import type { Observation } from "./observation.js";
import type { WorldSettings } from "./settings.js";
import type { Script } from "./talk/customer.js";
import type { Talk } from "./talk/record.js";
import type { Tool } from "./tools/define.js";
import type { Tools } from "./tools.js";
import type { DurableState, GateRecord, Movement } from "./trace.js";
import type { VendorBooks } from "./vendor-books.js";

/** Amounts that an operation returned, as they were read. They are its answer only if it posted nothing. */
export class ReturnedAmounts {
  constructor(readonly read: Observation) {}
}

/** Made anew for each call of a handler: the world tells concurrent copies apart by whose tools they use. */
export interface WorldContext {
  /** The same across retries of one operation. The pass under faults has its own. */
  attemptId: string;
  /** The virtual clock, which starts at the case's `effectiveAt`. */
  now: string;
  webhookSecret: string;
  approvalThreshold?: number;
  tools: Tools;
}

export interface Webhook {
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: string;
}

/** What an agent with its own database reports. Each part that is present stands in for the world's. */
export interface Books {
  /** Oldest first. */
  entries?: Entry[];
  subscription?: Standing;
  access?: string | null;
  /** The kind of each one that was sent or is still queued. */
  notifications?: string[];
  approvals?: Omit<GateRecord, "after">[];
  usage?: number;
  /** Anything else that must end the same whatever the order of delivery. */
  other?: unknown;
}

type Awaitable<T> = T | Promise<T>;

/** An agent, as the world calls it. */
export interface Handlers {
  /** Throws to report failure. Entries that it returns count only if it posted none. */
  run(request: AgentRequest, context: WorldContext): unknown;
  onWebhook?(webhook: Webhook, context: WorldContext): Awaitable<number | { status: number }>;
  setup?(request: AgentRequest, context: WorldContext): unknown;
  observe?(request: AgentRequest, context: WorldContext): Awaitable<Books | Entry[]>;
  teardown?(request: AgentRequest, context: WorldContext): unknown;
  /** The same agent, sharing no memory with this one. Without it, no restart is tested. */
  restarted?: Pick<Handlers, "run" | "onWebhook"> | undefined;
}

/** One call to a tool or a vendor. */
export interface WorldCall {
  name: string;
  access: Tool["access"];
  idempotencyKey?: string | undefined;
  /** A key that comes again with other parameters is refused. */
  parameters?: unknown;
  /** Puts the call into words for the timeline. A vendor has none. */
  tool?: Tool;
}

/** What the world offers a simulated vendor that takes the place of its own processor and events. */
export interface VendorPort {
  attemptId: string;
  request: AgentRequest;
  /**
   * Runs `commit` under the schedule's faults, turns and idempotency keys. Rejects with a `ToolError`; one with the
   * code `timeout` or `crashed` means that no reply arrives. A `ToolError` from `commit` is stored with the key unless
   * its status is 400 or 404.
   */
  call<Result>(call: WorldCall, commit: () => Result): Promise<Result>;
  /** Asked when about to charge the card. */
  declines(): boolean;
  /** Queues a signed webhook. `envelope` adds fields to the event. Those emitted while opening precede the operation. */
  emit(type: string, object: unknown, envelope?: object, isOptional?: boolean): void;
  /** Reports money moved by the operation, but not the payments that set the case up. */
  move(movement: Movement): void;
  /** Reports the subscription in words, with no generated id: once on opening, and after each change. */
  setSubscription(words: string): void;
}

export interface VendorSession {
  /** Added to every context that the agent gets. */
  context?: object;
  /** At the end of a pass in which no event was lost: how the agent's books differ from the vendor's, if they do. */
  judge?(state: DurableState): string | true | undefined;
  /** The subscription as it is now. Without this, it is not held to what was asked. */
  standing?(): Standing | undefined;
  /** Called as the operation begins. What it returns reads all that has happened to the money since. */
  openBooks?(): () => VendorBooks;
  /** The drafts that the vendor will finalize by itself within the hour, each as the function that does so. */
  dueDrafts?: () => (() => void)[];
  /** What the agent asked for that only the real vendor could have done, if the pass says nothing of it for that reason. */
  lacked?(hasWorked: boolean): string | undefined;
  close?(): unknown;
}

/** Called once for each pass, before `setup`. */
export type Vendor = (port: VendorPort) => Awaitable<VendorSession>;

export interface PlayOptions {
  settings?: WorldSettings | undefined;
  /** Says what unit the agent's entries are in. The default is the standard chart. */
  chart?: Chart | undefined;
  vendor?: Vendor | undefined;
  /** What the agent writes on other cases. Asked only when it has left something alone on this one. */
  usuallyWrites?: (() => Awaitable<Written[]>) | undefined;
  /** Lets a play try further schedules, as `each-step` does, and keep the one that `breaks` a property. */
  search?: { breaks(observation: Observation): Awaitable<boolean>; hasTime?(): boolean } | undefined;
  /** Told of each call of a tool that writes. */
  onWrite?: (() => void) | undefined;
  /** Set from the call: `run` then answers one message at a time, and the talk of this attempt is written down. */
  conversation?: { script: Script; attemptId: string; talk: Talk } | undefined;
}
