import type { Agent, Call } from "../../world/agent.js";
import type { Observation } from "../../world/observation.js";
import { Lost } from "../link.js";
import { openRemote, type SendMessages } from "../remote.js";
import { type AdapterContext, localTimeoutMs, type SpecOf } from "../spec.js";
import { Supervisor } from "../supervise.js";
import { HttpClient } from "./client.js";
import { Endpoint } from "./endpoint.js";

const TIMEOUT_MS = 30_000;
/** How many timeouts a server gets to work off the requests that were abandoned. */
const RECOVERY_TIMEOUTS = 4;
/** A server that has never replied is given up on once it has stalled on this many calls, each sent alone. */
const LONE_STALLS_MAX = 3;

export async function openUrlAgent(spec: SpecOf<"url">, context: AdapterContext): Promise<Agent> {
  const { signal, concurrency, vendor } = context;
  const { replyBytesMax } = spec.connection;
  const timeoutMs = Math.max(localTimeoutMs(spec), spec.timeoutMs ?? TIMEOUT_MS);
  const endpoint = new Endpoint(spec);
  const remote = await openRemote(spec, vendor);
  const connect = (timeouts = 1) => new HttpClient({ timeoutMs: timeoutMs * timeouts, replyBytesMax, concurrency });

  async function answer(client: HttpClient, call: Call): Promise<Observation | Lost> {
    const startedAt = performance.now();
    const send: SendMessages = (messages) => Promise.all(messages.map((message) => endpoint.ask(client, message)));
    const [result] = (await remote.answer(send, [call])) as [Observation | Lost];
    return result instanceof Lost ? result : { ...result, latencyMs: Math.round(performance.now() - startedAt) };
  }

  // A process that hangs is restarted, but a server may still be busy with a request that was given up. So after a
  // stall it must answer again a call that it has answered before, or the next call would be blamed for the wait.
  let control: Call | undefined;
  let firstStalled: Call | undefined;
  let recovered: Promise<boolean> | undefined;
  let stalled = false;
  let everReplied = false;
  let loneStalls = 0;
  const silent: Observation = { outcome: "unavailable", message: `${endpoint.shown} has stopped answering.` };
  const message = `${endpoint.shown} has answered no request within ${timeoutMs} ms. If it needs longer, raise "timeoutMs".`;
  const mute: Observation = { outcome: "unavailable", message, fatal: true };

  async function recover(call: Call): Promise<boolean> {
    const client = connect(RECOVERY_TIMEOUTS);
    const stop = () => void client.close();
    signal.addEventListener("abort", stop);
    const result = await answer(client, call).finally(stop);
    signal.removeEventListener("abort", stop);
    stalled = result instanceof Lost;
    // A failure stands for a while, so that each waiting call doesn't sit through its own.
    if (stalled) setTimeout(() => (recovered = undefined), timeoutMs).unref();
    else recovered = undefined;
    return !stalled;
  }

  async function attempt(client: HttpClient, calls: Call[]): Promise<(Observation | Lost)[]> {
    if (!everReplied && loneStalls >= LONE_STALLS_MAX) return calls.map(() => mute);
    if (stalled && control) {
      recovered ??= recover(control);
      if (!(await recovered)) return calls.map(() => silent);
    }
    const results = await Promise.all(calls.map((call) => answer(client, call)));
    control = calls[results.findIndex((one) => !(one instanceof Lost) && one.outcome === "answered")] ?? control;
    const lostCall = calls[results.findIndex((one) => one instanceof Lost)];
    everReplied ||= results.some((one) => !(one instanceof Lost));
    if (!lostCall) return results;
    if (calls.length === 1) loneStalls++;
    stalled = true;
    firstStalled ??= lostCall;
    // With no answered call to test the server by, any stall but the first may be a wait behind it, so it is an outage.
    return !control && calls.length === 1 && lostCall !== firstStalled ? [silent] : results;
  }

  const limits = { batchMax: 4, inFlightMax: 16, copiesMax: 1, ...remote.limits };
  return new Supervisor({
    timeoutMs,
    signal,
    ...limits,
    start: async () => connect(),
    attempt,
    close: remote.close,
  }).open();
}
