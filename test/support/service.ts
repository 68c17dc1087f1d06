import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { createRun } from "../../src/runs/create-run.js";
import { executeRun } from "../../src/runs/execute.js";
import { createApp } from "../../src/server/app.js";
import { serve } from "../../src/server/serve.js";
import { createServices } from "../../src/server/services.js";
import { closeStore, openStore } from "../../src/store/database.js";
import { bin, folderWith, start } from "./cli.js";

// These tests may themselves run in CI, whose branch and run id the commands would pick up.
for (const name of Object.keys(process.env)) if (/^(GITHUB_|CI_|LEDGERDIFF_)/.test(name)) delete process.env[name];

/** An agent that prorates by whole days. With `extraDays` 1, the day of the change is unused. `first` runs on each call. */
export function agentSource({ extraDays = 0, round = "Math.round", first = "" } = {}) {
  return `import * as fs from "node:fs";
const beside = (name) => new URL(name, import.meta.url);
export default async function agent(request, context) {
  ${first}
  const days = request.cycleDays - request.day + ${extraDays};
  const credit = ${round}((request.plan.unitAmount * request.plan.seats * days) / request.cycleDays);
  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "customer_balance", debit: 0, credit },
  ];
}`;
}

/** "default" differs on the day of the change, "agreeing" doesn't, and "held" answers only once a file "go" exists. */
export function aProject({ service = {}, files = {}, agents = {}, comparisons = {}, ...rest } = {}) {
  const agent = (name) => ({ role: "cancellation", module: `./${name}.mjs`, timeoutMs: 120_000 });
  const hold = `fs.writeFileSync(beside("called"), String(process.pid));
  while (!fs.existsSync(beside("go"))) await new Promise((wake) => setTimeout(wake, 50));`;
  return folderWith({
    "old.mjs": agentSource(),
    "new.mjs": agentSource({ extraDays: 1 }),
    "twin.mjs": agentSource(),
    "held.mjs": agentSource({ first: hold }),
    "ledgerdiff.config.json": {
      agents: { old: agent("old"), new: agent("new"), twin: agent("twin"), held: agent("held"), ...agents },
      comparisons: {
        default: { agents: ["old", "new"], cases: 100 },
        agreeing: { agents: ["old", "twin"], cases: 100 },
        held: { agents: ["old", "held"], cases: 10 },
        ...comparisons,
      },
      cases: { features: [] },
      service,
      ...rest,
    },
    ...files,
  });
}

export async function openProject(folder = aProject()) {
  const config = await loadConfig(join(folder, "ledgerdiff.config.json"));
  const store = openStore(config.database);
  onTestFinished(() => closeStore(store));
  const run = (request = {}) => executeRun(store, config, createRun(store, config, { seed: 7, ...request }));
  return { folder, config, store, run, write: (name, text = "") => writeFileSync(join(folder, name), text) };
}

/** `api(path)` is a GET and `api(path, body)` a POST. Both give the status, the headers and the parsed body. */
export function apiOf(send, base = "") {
  return async (path, body = undefined, headers = {}) => {
    const raw = typeof body === "string" || Buffer.isBuffer(body);
    const init =
      body === undefined ? { headers } : { method: "POST", headers, body: raw ? body : JSON.stringify(body) };
    const response = await send(base + path, init);
    const text = await response.text();
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
}

/** The app alone: no socket, and nothing works its queue. */
export async function anApp(folder = undefined, parts = {}) {
  const project = await openProject(folder);
  const services = createServices({ ...project, ...parts });
  const app = createApp(services);
  return { ...project, services, app, api: apiOf(app.request) };
}

/** The whole service, in this process. */
export async function aService(folder = undefined, options = {}) {
  const project = await openProject(folder);
  const service = await serve({ ...project, port: 0, logLevel: "silent", ...options });
  onTestFinished(() => service.close());
  return { ...project, ...service, api: apiOf(fetch, service.url) };
}

/** `ledgerdiff serve`, in a process of its own. `prefix` is shell that runs first. */
export async function spawnService(folder, { port = 0, prefix = ":" } = {}) {
  const command = [process.execPath, bin, "serve", "--port", String(port)];
  const started = start(folder, "sh", ["-c", `${prefix}; exec "$@"`, "sh", ...command]);
  const url = await until(() => started.output.stdout.match(/http:\S+/)?.[0]);
  return { ...started, url, api: apiOf(fetch, url) };
}

export const until = (check) => vi.waitUntil(check, { timeout: 90_000, interval: 20 });
export const bearer = (token) => ({ Authorization: `Bearer ${token}` });
/** What two runs of the same cases have in common. */
export const outcomeOf = ({ run, ...report }) => ({ ...report, status: run.status, seed: run.seed });
