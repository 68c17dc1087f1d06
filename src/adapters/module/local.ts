import { inTurn } from "../../base/queues.js";
import type { Agent, Call } from "../../world/agent.js";
import type { Vendor } from "../../world/handlers.js";
import type { Observation } from "../../world/observation.js";
import { readThrow, replyReaderFor } from "../reply.js";
import { providerFailureIn } from "../sdk-errors.js";
import { type AgentSpec, type SpecOf, usesWorld } from "../spec.js";
import { createTalker } from "../talk.js";
import { type AgentModule, loadModule } from "./load.js";

/** Turns whatever the agent does into an observation, and makes no promise for an agent that makes none. */
export type Answerer = (call: Call) => Observation | Promise<Observation>;

export interface LocalAgent {
  /** An agent with its own books answers one call at a time; a new answerer doesn't wait for an old one's calls. */
  answerer(): Answerer;
  inFlightMax: number;
  close(): void;
}

/** Runs a `module` or `function` agent in this process, with no isolation and no timeout. */
export async function loadLocalAgent(spec: AgentSpec): Promise<Agent> {
  const { answerer, inFlightMax, close } = await loadLocal(spec);
  const answer = answerer();
  return {
    batchMax: inFlightMax,
    inFlightMax,
    run(calls) {
      const answers = calls.map((call) => answer(call));
      return answers.some((one) => one instanceof Promise)
        ? Promise.all(answers)
        : Promise.resolve(answers as Observation[]);
    },
    close: async () => close(),
  };
}

export async function loadLocal(spec: AgentSpec, vendor?: Vendor): Promise<LocalAgent> {
  const { connection } = spec as SpecOf<"module" | "function">;
  if (connection.kind === "module") blockOnOutput();
  const module =
    connection.kind === "module"
      ? await loadModule(spec.name, connection.path)
      : ({ ...connection.handler, default: connection.handler } as AgentModule);
  const { options } = connection;
  const { default: run, onWebhook: webhook, setup, observe, teardown } = module;
  if (!usesWorld(spec) && spec.conversation) {
    const talk = createTalker(spec);
    const answer: Answerer = (call) => talk(call, (request, context) => run(request, { ...context, options }));
    return { answerer: () => answer, inFlightMax: 1024, close() {} };
  }
  if (!usesWorld(spec)) return { answerer: () => plainAnswerer(run, options, spec), inFlightMax: 1024, close() {} };

  const player = await (await import("../player.js")).openPlayer(spec, options, vendor);
  // A module's own books may be in its memory, and a restart would lose them.
  const restarts = spec.stateful && !setup && !observe && !spec.world?.without?.includes("restart");
  const restarted =
    restarts && connection.kind === "module"
      ? await (await import("./standby.js")).openStandby(spec.name, connection.path)
      : undefined;
  const play = (call: Call) => player.play({ run, webhook, setup, observe, teardown, restarted }, call);
  if (!setup && !observe) return { answerer: () => play, inFlightMax: 16, close: player.close };
  const answerer = (): Answerer => {
    const turn = inTurn();
    return (call) => turn(() => play(call));
  };
  return { answerer, inFlightMax: 1, close: player.close };
}

/** Node makes a pipe non-blocking, and an agent that wrote straight to a full one would then crash with EAGAIN. */
function blockOnOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    (stream as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(true);
  }
}

function plainAnswerer(run: AgentModule["default"], options: unknown, spec: AgentSpec): Answerer {
  const failed = (error: unknown) => providerFailureIn(error, spec) ?? readThrow(error);
  return ({ request, attemptId, modelUrl }) => {
    const read = replyReaderFor(request);
    try {
      const reply = run(request, modelUrl ? { attemptId, options, modelUrl } : { attemptId, options });
      return isThenable(reply) ? Promise.resolve(reply).then(read).catch(failed) : read(reply);
    } catch (error) {
      return failed(error);
    }
  };
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
