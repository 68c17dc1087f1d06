import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../observations/agent.js";
import type { Observation, Usage } from "../observations/observation.js";
import { type Books, type Handlers, PlayEnded, playCall, type Vendor, type WorldContext } from "../world/play.js";
import { type Tools, worldTools } from "../world/tools.js";
import { readReply, readThrow } from "./reply.js";
import type { AgentSpec, Hook } from "./spec.js";
import { isRecord } from "./values.js";
import { type Lease, startWorldServer } from "./world-server.js";

/** Gives the agent's reply as it came. `subject` is the request, or for a webhook its headers and body. */
export type Handler = (subject: unknown, context: object) => unknown;
export type AgentHandlers = { run: Handler } & Partial<Record<Hook, Handler>>;

export interface Player {
  play(handlers: AgentHandlers, call: Call): Promise<Observation>;
  close(): void;
}

const RESEND_WAITS_MS = [100, 400];
/** A longer wait is left to the run, which can be interrupted during it. */
const RESEND_WAIT_MS_MAX = 2000;
const writers = new Set<unknown>(worldTools.filter(({ access }) => access !== "read").map(({ name }) => name));

const LEASE = Symbol("lease");

// Most modules never read the addresses, so they are made on demand. Getters made anew for each call were slow.
const address = (name: "toolsUrl" | "mcpUrl") => ({
  enumerable: true,
  get(this: { [LEASE](): Lease }) {
    return this[LEASE]()[name];
  },
});
const addresses = { toolsUrl: address("toolsUrl"), mcpUrl: address("mcpUrl") };

/** Takes an agent that uses the world's tools through its calls, however it is connected. */
export async function openPlayer(spec: AgentSpec, options: unknown, vendor?: Vendor): Promise<Player> {
  const server = await startWorldServer();
  // A module's timeout covers its whole play, so a wait within one would count against it.
  const resendWaitsMs = spec.connection.kind === "url" || spec.connection.kind === "command" ? RESEND_WAITS_MS : [];
  /** How often each attempt has been left part done. */
  const unfinished = new Map<string, number>();

  async function invoke(handler: Handler, subject: unknown, context: WorldContext): Promise<unknown> {
    let lease: Lease | undefined;
    const leased = () => (lease ??= server.lease(context.tools));
    try {
      return await handler(
        subject,
        Object.defineProperties(Object.assign(context, { options, [LEASE]: leased }), addresses),
      );
    } finally {
      lease?.revoke();
    }
  }

  async function play(agent: AgentHandlers, call: Call): Promise<Observation> {
    const extras: Pick<Observation, "usage" | "transcript"> = {};
    let thrown: unknown;
    let answered = false;
    let writes = 0;
    const noteWrites: ProxyHandler<Tools> = {
      get(tools, name: keyof Tools) {
        writes += Number(writers.has(name));
        return tools[name];
      },
    };
    // What an agent does at a vendor is not seen here.
    const wroteSince = (count: number) => writes > count || vendor !== undefined;

    /** Throws for a reply that reports failure, as the world expects. */
    const ask = async (handler: Handler, subject: unknown, given: WorldContext, hasEntries = false) => {
      const tools = new Proxy(given.tools, noteWrites);
      for (let resends = 0; ; resends++) {
        const writesBefore = writes;
        const reply = await invoke(handler, subject, { ...given, tools }).catch((error: unknown) => {
          if (!(error instanceof PlayEnded)) thrown = error;
          throw error;
        });
        const read = readReply(hasEntries ? reply : isRecord(reply) ? { ...reply, entries: [] } : [], true);
        if (read.usage) extras.usage = addUsage(extras.usage, read.usage);
        if (read.transcript) extras.transcript = [...(extras.transcript ?? []), ...read.transcript];
        answered ||= read.outcome !== "unavailable";
        if (read.outcome === "answered") return hasEntries ? read.entries : reply;
        // Part-way through a play, a message that was only turned away is sent again into the same world.
        const waitMs = answered && !wroteSince(writesBefore) ? waitToResend(read, resendWaitsMs[resends]) : undefined;
        if (waitMs === undefined) {
          throw read.outcome === "fault" && read.fault === "crash" ? new Error(read.message) : new PlayEnded(read);
        }
        await sleep(waitMs);
      }
    };
    const hooked = <Reply>(handler: Handler | undefined) =>
      handler && ((subject: unknown, context: WorldContext) => ask(handler, subject, context) as Promise<Reply>);
    const handlers: Handlers = {
      run: (request, context) => ask(agent.run, request, context, true),
      onWebhook: hooked<number>(agent.webhook),
      setup: hooked(agent.setup),
      observe: hooked<Books>(agent.observe),
      teardown: hooked(agent.teardown),
    };

    // Starting over makes a new world, and an agent that remembered its work in the old one would skip it there.
    const earlier = unfinished.get(call.attemptId) ?? 0;
    unfinished.set(call.attemptId, earlier + 1);
    const attemptId = earlier === 0 ? call.attemptId : `${call.attemptId}-retry${earlier}`;
    const schedule = spec.stateful ? call.schedule : undefined;
    const observation = await playCall(handlers, { ...call, attemptId, schedule }, { settings: spec.world, vendor });
    const untouched = !answered && !wroteSince(0);
    if (observation.outcome !== "unavailable") unfinished.delete(call.attemptId);
    else if (untouched) unfinished.set(call.attemptId, earlier);

    if (!spec.stateful) delete observation.trace;
    if (thrown && observation.outcome === "fault" && observation.fault === "crash")
      observation.stderr = readThrow(thrown).stderr;
    return Object.assign(observation, extras);
  }

  return { play, close: server.close };
}

function waitToResend(read: Observation, usualMs: number | undefined): number | undefined {
  if (read.outcome !== "unavailable" || read.fatal || usualMs === undefined) return undefined;
  const waitMs = Math.max(usualMs, read.retryAfterMs ?? 0);
  return waitMs <= RESEND_WAIT_MS_MAX ? waitMs : undefined;
}

function addUsage(sum: Usage | undefined, more: Usage): Usage {
  if (!sum) return more;
  const total = { ...sum };
  for (const [name, count] of Object.entries(more) as [keyof Usage, number][]) total[name] = (total[name] ?? 0) + count;
  return total;
}
