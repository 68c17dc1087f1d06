import type { Case } from "../../cases/case.js";
import { requestFor } from "../../cases/request.js";
import type { Agent, Call } from "../../observations/agent.js";
import type { Observation } from "../../observations/observation.js";
import { InFlight } from "../in-flight.js";
import { type AdapterContext, LOCAL_TIMEOUT_MS, type SpecOf } from "../spec.js";
import { Supervisor } from "../supervise.js";
import { loadAnswerer } from "./local.js";

/** Calls a function in this process. A promise that never settles times out; a busy loop can't be stopped. */
export async function openFunctionAgent(spec: SpecOf<"function">, { signal }: AdapterContext): Promise<Agent> {
  const timeoutMs = spec.timeoutMs ?? LOCAL_TIMEOUT_MS;
  const answer = await loadAnswerer(spec);
  return new Supervisor({
    timeoutMs,
    signal,
    batchMax: 1024,
    inFlightMax: 1024,
    copiesMax: 1,
    start: async () => new InFlight(timeoutMs),
    async attempt(line, calls: Call[]) {
      // The function may alter its request, and a call that is lost is made again.
      const answers = calls.map((call) => answer({ ...call, request: requestFor(spec.role, call.request as Case) }));
      if (!answers.some((one) => one instanceof Promise)) return answers as Observation[];
      return Promise.all(answers.map((one) => line.track(one)));
    },
  }).open();
}
