import { setImmediate as nextTurn } from "node:timers/promises";
import type { Agent, Call } from "../../world/agent.js";
import type { Observation } from "../../world/observation.js";
import { Lost } from "../link.js";
import type { Channel } from "../process/channel.js";
import { openRemote } from "../remote.js";
import { type AdapterContext, localTimeoutMs, type SpecOf, usesWorld } from "../spec.js";
import { Supervisor } from "../supervise.js";
import { commandStarter } from "./start.js";

/** One long-lived process that speaks JSON lines on its standard input and output. */
export async function openCommandAgent(spec: SpecOf<"command">, { signal, vendor }: AdapterContext): Promise<Agent> {
  const timeoutMs = localTimeoutMs(spec);
  const remote = await openRemote(spec, vendor);

  async function attempt(channel: Channel, calls: Call[]): Promise<(Observation | Lost)[]> {
    const results = await remote.answer((messages) => channel.ask(messages), calls);
    const failures = results.filter((result) => !(result instanceof Lost) && result.outcome === "fault");
    if (failures.length > 0) {
      // What it printed comes down another pipe, which may not have been read yet.
      await nextTurn();
      const stderr = channel.output.end();
      if (stderr) for (const failure of failures) failure.stderr = stderr;
    }
    return results;
  }

  return new Supervisor({
    timeoutMs,
    signal,
    batchMax: 256,
    inFlightMax: 1024,
    ...remote.limits,
    // Trying a copy out repeats calls, which must cost nothing and move no money.
    copiesMax: spec.paid || usesWorld(spec) ? 1 : 8,
    copiesMayClash: true,
    start: commandStarter(spec, timeoutMs),
    attempt,
    close: remote.close,
  }).open();
}
