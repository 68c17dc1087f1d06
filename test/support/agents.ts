import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serveOnLoopback } from "../../src/adapters/http/loopback.js";
import { charts } from "../../src/billing/chart.js";
import { readLedger } from "../../src/billing/ledger.js";
import { requestFor } from "../../src/cases/request.js";
import { openAgent } from "../../src/runs/calling/open-agent.js";
import { aCase } from "./cases.js";

export function aSpec(connection, changes = {}) {
  const profile = { name: "cancel", role: "cancellation", chart: charts.standard };
  return { ...profile, stateful: false, paid: false, simulated: false, directory: tmpdir(), connection, ...changes };
}

/** An agent that is closed when the test ends. */
export async function opened(spec, signal = new AbortController().signal) {
  const agent = await openAgent(spec, { runId: "run_1", signal });
  onTestFinished(() => agent.close());
  return agent;
}

/** A cancellation that credits a third of `unitAmount`. The fixtures take their orders from `conduct`. */
export function aCall(conduct = "answer", unitAmount = 9000) {
  const customer = { id: conduct, currency: "USD", timeZone: "UTC" };
  const request = requestFor("cancellation", aCase({ customer, plan: { id: "basic", unitAmount, seats: 1 } }));
  return { request, attemptId: `attempt_${conduct}_${unitAmount}`, trial: 0 };
}

/** The credit, or what happened instead. */
export function resultOf(observation) {
  if (observation.outcome !== "answered") return observation.fault ?? observation.outcome;
  return readLedger(observation.entries, charts.standard, 2).credit;
}

/** Starts a server that prints its address, and stops it when the test ends. */
export async function served([program, ...args], cwd = undefined) {
  const child = spawn(program, args, { cwd, env: { ...process.env, PORT: "0" }, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  return /http:\S+/.exec(line)[0];
}

/** A server in this process, closed when the test ends. `handle` gets the response, the JSON body and the request. */
export async function listening(handle) {
  const { server, origin } = await serveOnLoopback(async (request, response) =>
    handle(response, await json(request), request),
  );
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { server, origin, url: `${origin}/prorate`, close };
}
