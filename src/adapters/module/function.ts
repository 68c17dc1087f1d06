import type { AnyCase } from "../../cases/life/life.js";
import { requestFor } from "../../cases/request.js";
import type { Agent, Call } from "../../world/agent.js";
import type { Observation } from "../../world/observation.js";
import { InFlight } from "../in-flight.js";
import { type AdapterContext, localTimeoutMs, type SpecOf } from "../spec.js";
import { Supervisor } from "../supervise.js";
import { loadLocal } from "./local.js";

/** Calls a function in this process. A promise that never settles times out; a busy loop can't be stopped. */
export async function openFunctionAgent(spec: SpecOf<"function">, { signal, vendor }: AdapterContext): Promise<Agent> {
  const timeoutMs = localTimeoutMs(spec);
  const { answerer, inFlightMax, close } = await loadLocal(spec, vendor);
  return new Supervisor({
    timeoutMs,
    signal,
    batchMax: inFlightMax,
    inFlightMax,
    copiesMax: 1,
    start: async () => Object.assign(new InFlight(timeoutMs), { answer: answerer() }),
    async attempt(link, calls: Call[]) {
      // The function may alter its request, and a call that is lost is made again.
      const answers = calls.map((call) =>
        link.answer({ ...call, request: requestFor(spec.role, call.request as AnyCase) }),
      );
      if (!answers.some((one) => one instanceof Promise)) return answers as Observation[];
      return Promise.all(answers.map((one) => link.track(one)));
    },
    close,
  }).open();
}
