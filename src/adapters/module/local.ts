import type { Agent, Call } from "../../observations/agent.js";
import type { Observation } from "../../observations/observation.js";
import { readReply, readThrow } from "../reply.js";
import type { AdapterContext, AgentSpec, SpecOf } from "../spec.js";
import { type AgentModule, loadModule } from "./load.js";

/** Never throws or rejects, and makes no promise for an agent that makes none. */
export type Answerer = (call: Call) => Observation | Promise<Observation>;

/** Runs a `module` or `function` agent in this process, with no isolation and no timeout. */
export async function loadLocalAgent(spec: AgentSpec, _context?: AdapterContext): Promise<Agent> {
  const answer = await loadAnswerer(spec);
  return { batchMax: 1024, inFlightMax: 1024, run: (calls) => answerAll(answer, calls), close: async () => {} };
}

export function answerAll(answer: Answerer, calls: Call[]): Promise<Observation[]> {
  const answers = calls.map((call) => answer(call));
  return answers.some((one) => one instanceof Promise)
    ? Promise.all(answers)
    : Promise.resolve(answers as Observation[]);
}

export async function loadAnswerer(spec: AgentSpec): Promise<Answerer> {
  const { connection } = spec as SpecOf<"module" | "function">;
  const module =
    connection.kind === "module"
      ? await loadModule(spec.name, connection.path)
      : ({ ...connection.handler, default: connection.handler } as AgentModule);
  const { options } = connection;
  const handler = module.default;
  return ({ request, attemptId }) => {
    try {
      const reply = handler(request, { attemptId, options });
      return isThenable(reply) ? Promise.resolve(reply).then(readReply).catch(readThrow) : readReply(reply);
    } catch (error) {
      return readThrow(error);
    }
  };
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
