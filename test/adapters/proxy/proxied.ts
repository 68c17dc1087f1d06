import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { resolveAgent } from "../../../src/config/resolve-agent.js";
import { openAgent } from "../../../src/runs/calling/open-agent.js";
import { aCall } from "../../support/agents.js";

export const fixture = (name) => fileURLToPath(new URL(`./fixtures/${name}`, import.meta.url));

/** Opens an agent from its settings, and returns a function that makes one call of it. */
export async function anAgent(settings, context = {}) {
  const spec = resolveAgent("own", { role: "cancellation", ...settings }, process.cwd());
  const agent = await openAgent(spec, { runId: "run", signal: new AbortController().signal, ...context });
  onTestFinished(() => agent.close());
  return Object.assign(async (call = aCall()) => (await agent.run([call]))[0], { agent });
}

export const send = (url, body = {}, init = {}) =>
  fetch(url, { method: "POST", body: JSON.stringify({ model: "m", messages: [], ...body }), ...init });

/** Server-sent events, as a provider's script gives them. */
export const streaming = (...events) => ({
  headers: { "content-type": "text/event-stream" },
  body: events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
});
