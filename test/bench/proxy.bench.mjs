// A run of one agent on the Vercel AI SDK through the model proxy, against the same run with its SDK pointed at the fake.
// node test/bench/proxy.bench.mjs [calls in flight…]
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, median, pathTo, scratchFolder, timed } from "./support.mjs";

const LATENCY_MS = 50;
const CASES_FOR_EACH_IN_FLIGHT = 40;
const ROUNDS = 3;

function nextMessage(results) {
  const calling = (name, input) => ({
    tool_calls: [{ id: name, type: "function", function: { name, arguments: JSON.stringify(input) } }],
  });
  if (results.length !== 1) return results.length === 0 ? calling("look_up", {}) : { content: "Done." };
  const { plan, cycleDays, day } = JSON.parse(results[0].content);
  return calling("issue_credit", { cents: Math.round((plan.unitAmount * plan.seats * (cycleDays - day)) / cycleDays) });
}

let requests = 0;
const server = createServer(async (request, response) => {
  const { messages } = await json(request);
  requests++;
  await sleep(LATENCY_MS);
  const message = { role: "assistant", ...nextMessage(messages.filter(({ role }) => role === "tool")) };
  const usage = { prompt_tokens: 500, completion_tokens: 50 };
  response.setHeader("content-type", "application/json");
  const finish_reason = message.tool_calls ? "tool_calls" : "stop";
  response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason }], usage }));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const baseURL = `http://127.0.0.1:${server.address().port}/v1`;

const policy = { timeUnit: "day", effectiveDay: "used", divisor: "actual", rounding: "half-up" };
const folder = scratchFolder();
const options = { api: "chat", model: "m" };
const ways = {
  direct: { options: { ...options, baseURL }, provider: "fake" },
  proxied: { options, modelProxy: { baseURL, price: { input: 1, output: 1 } } },
};
// The SDK won't start without one.
process.env.OPENAI_API_KEY = "none";

/** Requests a second, over the whole process. */
async function rateOf(way, concurrency) {
  const cwd = mkdtempSync(join(folder, way));
  const count = CASES_FOR_EACH_IN_FLIGHT * concurrency;
  const own = { role: "cancellation", module: pathTo("test/adapters/proxy/fixtures/glue.mjs"), ...ways[way] };
  const config = { agents: { own }, cases: { count, features: ["seats"] }, policy, seed: 1 };
  writeFileSync(join(cwd, "ledgerdiff.config.json"), JSON.stringify(config));
  requests = 0;
  const { stdout, seconds } = await timed([cli, "run", "--json", `--concurrency=${concurrency}`], { cwd });
  const { matched } = JSON.parse(stdout).totals;
  if (matched !== count) throw new Error(`Only ${matched} of ${count} cases matched.`);
  return requests / seconds;
}

const rows = [];
for (const inFlight of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [8, 32]) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([await rateOf("direct", inFlight), await rateOf("proxied", inFlight)]);
  rows.push({
    "in flight": inFlight,
    "direct, requests/s": Math.round(median(rounds.map(([direct]) => direct))),
    "proxied, requests/s": Math.round(median(rounds.map(([, proxied]) => proxied))),
    ratio: Number(median(rounds.map(([direct, proxied]) => proxied / direct)).toFixed(2)),
  });
}
server.close();
console.table(rows);
