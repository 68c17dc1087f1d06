import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../observations/agent.js";
import type { Observation, Usage } from "../observations/observation.js";
import { type Books, type Handlers, PlayEnded, playCall, type Vendor, type WorldContext } from "../world/play.js";
import { Progress } from "./progress.js";
import { readReply, readThrow } from "./reply.js";
import type { AgentSpec, Hook } from "./spec.js";
import { isRecord } from "./values.js";
import { type Lease, startWorldServer } from "./world-server.js";

/** Gives the agent's reply as it came. `subject` is the request, or for a webhook its headers and body. */
export type Handler = (subject: unknown, context: object) => unknown;
export interface AgentHandlers extends Partial<Record<Hook, Handler>> {
  run: Handler;
  /** The same agent, sharing no memory with this one. */
  restarted?: AgentHandlers | undefined;
}

export interface Player {
  play(handlers: AgentHandlers, call: Call): Promise<Observation>;
  close(): void;
}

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
  const mayResend = spec.connection.kind === "url" || spec.connection.kind === "command";
  const playOptions = { settings: spec.world, chart: spec.chart, vendor };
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
    const progress = new Progress(vendor !== undefined);

    /** Throws for a reply that reports failure, as the world expects. */
    const ask = async (handler: Handler, subject: unknown, context: WorldContext, hasEntries = false) => {
      const { tools, resendAfterMs } = progress.message(context.tools);
      context.tools = tools;
      for (let resends = 0; ; resends++) {
        const reply = await invoke(handler, subject, context).catch((error: unknown) => {
          if (!(error instanceof PlayEnded)) thrown = error;
          throw error;
        });
        const read = readReply(hasEntries ? reply : isRecord(reply) ? { ...reply, entries: [] } : [], true);
        if (read.usage) extras.usage = addUsage(extras.usage, read.usage);
        if (read.transcript) extras.transcript = [...(extras.transcript ?? []), ...read.transcript];
        progress.answered ||= read.outcome !== "unavailable";
        if (read.outcome === "answered") return hasEntries ? read.entries : reply;
        const waitMs = mayResend ? resendAfterMs(read, resends) : undefined;
        if (waitMs === undefined) {
          throw read.outcome === "fault" && read.fault === "crash" ? new Error(read.message) : new PlayEnded(read);
        }
        await sleep(waitMs);
      }
    };
    const hooked = <Reply>(handler: Handler | undefined) =>
      handler && ((subject: unknown, context: WorldContext) => ask(handler, subject, context) as Promise<Reply>);
    const forWorld = ({ run, webhook, setup, observe, teardown, restarted }: AgentHandlers): Handlers => ({
      run: (request, context) => ask(run, request, context, true),
      onWebhook: hooked<number>(webhook),
      setup: hooked(setup),
      observe: hooked<Books>(observe),
      teardown: hooked(teardown),
      restarted: restarted && forWorld(restarted),
    });

    // Starting over makes a new world, and an agent that remembered its work in the old one would skip it there.
    const earlier = unfinished.get(call.attemptId) ?? 0;
    unfinished.set(call.attemptId, earlier + 1);
    const attemptId = earlier === 0 ? call.attemptId : `${call.attemptId}-retry${earlier}`;
    const schedule = spec.stateful ? call.schedule : undefined;
    const observation = await playCall(forWorld(agent), { ...call, attemptId, schedule }, playOptions);
    if (observation.outcome !== "unavailable") unfinished.delete(call.attemptId);
    else if (progress.untouched) unfinished.set(call.attemptId, earlier);

    if (!spec.stateful) delete observation.trace;
    if (thrown && observation.outcome === "fault" && observation.fault === "crash")
      observation.stderr = readThrow(thrown).stderr;
    return Object.assign(observation, extras);
  }

  return { play, close: server.close };
}

function addUsage(sum: Usage | undefined, more: Usage): Usage {
  if (!sum) return more;
  const total = { ...sum };
  for (const [name, count] of Object.entries(more) as [keyof Usage, number][]) total[name] = (total[name] ?? 0) + count;
  return total;
}
