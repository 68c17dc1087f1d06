import { onTestFinished } from "vitest";
import { openOpenaiAgent } from "../../../src/adapters/openai/agent.js";
import { openaiSettings } from "../../../src/adapters/openai/settings.js";
import { charts } from "../../../src/billing/chart.js";
import { requestFor } from "../../../src/cases/request.js";
import { listening } from "../../support/agents.js";
import { aCase } from "../../support/cases.js";

export const creditOf = (amount) => [
  { account: "unused_time_credit", debit: amount, credit: 0 },
  { account: "customer_balance", debit: 0, credit: amount },
];

export const toolCall = (name, input = {}, id = `id_${name}`) => ({
  id,
  type: "function",
  function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
});
export const read = toolCall("get_subscription");
export const post = (amount = 3000, idempotencyKey = "k") =>
  toolCall("post_entries", { idempotencyKey, entries: creditOf(amount) });

export const reply = (message, finish_reason = "stop", rest = {}) => ({
  body: {
    choices: [{ finish_reason, message: { role: "assistant", ...message } }],
    usage: { prompt_tokens: 1000, completion_tokens: 100 },
    ...rest,
  },
});
export const calling = (...calls) => reply({ content: null, tool_calls: calls }, "tool_calls");
export const saying = (content) => reply({ content });
export const failing = (status, error, headers = {}) => ({ status, headers, body: { error } });

/** A model that reads, posts a credit of 30.00 and says so, however many conversations it has at once. */
export const sound = ({ messages }) =>
  [calling(read), calling(post()), saying("Done.")][messages.filter(({ role }) => role === "assistant").length];

/** A loopback provider. `script` is its replies in order, the last repeating, or a function of the request. */
export async function aProvider(script) {
  const requests = [];
  const { origin, close } = await listening(async (response, body, request) => {
    const index = requests.push({ body, headers: request.headers, url: request.url }) - 1;
    const next = Array.isArray(script) ? script[Math.min(index, script.length - 1)] : script;
    const answer = typeof next === "function" ? await next(body, response) : next;
    if (!answer) return;
    response.writeHead(answer.status ?? 200, { "content-type": "application/json", ...answer.headers });
    response.end(typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body));
  });
  return { baseURL: `${origin}/v1`, requests, close };
}

export const aSpec = (settings, changes = {}) => ({
  name: "model",
  role: "cancellation",
  chart: charts.standard,
  directory: process.cwd(),
  connection: { kind: "openai", settings: openaiSettings.parse({ model: "m", ...settings }) },
  ...changes,
});

let attempts = 0;

/** Opens an agent, and returns a function that asks it about one case. */
export async function aModel(settings, spec = {}, context = {}) {
  const { role = "cancellation" } = spec;
  const agent = await openOpenaiAgent(aSpec(settings, spec), {
    runId: "run",
    signal: new AbortController().signal,
    ...context,
  });
  onTestFinished(() => agent.close());
  return async ({ source = aCase(), ...call } = {}) =>
    (await agent.run([{ request: requestFor(role, source), attemptId: `a${attempts++}`, trial: 0, ...call }]))[0];
}

/** One call to a model that follows `script`. */
export async function observe(script, settings = {}, spec = {}) {
  const { baseURL, requests } = await aProvider(script);
  const observation = await (await aModel({ baseURL, ...settings }, spec))();
  return { observation, requests };
}
