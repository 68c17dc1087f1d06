import { setImmediate as nextTurn } from "node:timers/promises";
import type { Agent, Call } from "../../observations/agent.js";
import type { Observation } from "../../observations/observation.js";
import type { Channel } from "../process/channel.js";
import { readReply } from "../reply.js";
import { type AdapterContext, LOCAL_TIMEOUT_MS, type SpecOf } from "../spec.js";
import { Lost, Supervisor } from "../supervise.js";
import { commandStarter } from "./start.js";

/** One long-lived process that speaks JSON lines on its standard input and output. */
export function openCommandAgent(spec: SpecOf<"command">, { signal }: AdapterContext): Promise<Agent> {
  const timeoutMs = spec.timeoutMs ?? LOCAL_TIMEOUT_MS;
  const { options } = spec.connection;

  async function attempt(channel: Channel, calls: Call[]): Promise<(Observation | Lost)[]> {
    const replies = await channel.ask(
      calls.map(({ request, attemptId }) => ({ request, context: { attemptId, options } })),
    );
    const results = replies.map((reply) => (reply instanceof Lost ? reply : readReply(reply)));
    const faults = results.filter((result) => !(result instanceof Lost) && result.outcome === "fault");
    if (faults.length > 0) {
      // What it printed comes down another pipe, which may not have been read yet.
      await nextTurn();
      const stderr = channel.output();
      if (stderr) for (const fault of faults) fault.stderr = stderr;
    }
    return results;
  }

  const start = commandStarter(spec, timeoutMs);
  // A second copy might find its port or its database taken.
  return new Supervisor({ timeoutMs, signal, batchMax: 256, inFlightMax: 1024, copiesMax: 1, start, attempt }).open();
}
