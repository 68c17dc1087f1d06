// A run of two model agents against a bare SDK loop that makes the same requests. Each is timed as a whole process.
// node test/bench/models.bench.mjs [cases…]
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { cli, scratchFolder, timed } from "./support.mjs";

const IN_FLIGHT = 32;

async function bareLoop(baseURL, cases) {
  const { default: OpenAI } = await import("openai");
  const client = new OpenAI({ baseURL, apiKey: "none" });
  const tools = ["get_subscription", "post_entries"].map((name) => ({
    type: "function",
    function: { name, parameters: { type: "object" } },
  }));
  const subscription = JSON.stringify({ plan: { unitAmount: 9000, seats: 1 }, cycleDays: 30, day: 20 });
  let left = 2 * cases;
  async function work() {
    while (left-- > 0) {
      const messages = [{ role: "user", content: "Cancel the subscription." }];
      for (;;) {
        const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
        if (!message.tool_calls) break;
        const [{ id, function: called }] = message.tool_calls;
        messages.push(message, {
          role: "tool",
          tool_call_id: id,
          content: called.name === "post_entries" ? "{}" : subscription,
        });
      }
    }
  }
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));
}

function nextMessage(results) {
  const calling = (name, input) => ({
    tool_calls: [
      { id: `call_${results.length}`, type: "function", function: { name, arguments: JSON.stringify(input) } },
    ],
  });
  if (results.length === 0) return calling("get_subscription", {});
  if (results.length > 1) return { content: "Done." };
  const { plan, cycleDays, day } = JSON.parse(results[0].content);
  const credit = Math.round((plan.unitAmount * plan.seats * (cycleDays - day)) / cycleDays);
  const entries = [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "customer_balance", debit: 0, credit },
  ];
  return calling("post_entries", { idempotencyKey: "k", entries });
}

async function compare(cases, latencyMs) {
  let arrivalsMs = [];
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    arrivalsMs.push(performance.now());
    if (latencyMs > 0) await sleep(latencyMs);
    const message = { role: "assistant", ...nextMessage(messages.filter(({ role }) => role === "tool")) };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message }], usage: { prompt_tokens: 500, completion_tokens: 50 } }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  const folder = scratchFolder();
  const config = join(folder, "ledgerdiff.config.json");
  const agent = (model) => ({ role: "cancellation", openai: { model, baseURL } });
  writeFileSync(config, JSON.stringify({ agents: { a: agent("a"), b: agent("b") } }));

  async function time(...args) {
    arrivalsMs = [];
    const { stdout, seconds } = await timed(args);
    return { rate: cases / seconds, callingMs: arrivalsMs.at(-1) - arrivalsMs[0], requests: arrivalsMs.length, stdout };
  }
  const bare = await time(fileURLToPath(import.meta.url), "bare", baseURL, String(cases));
  const flags = { config, db: join(folder, "bench.db"), cases, seed: 1, concurrency: IN_FLIGHT };
  const ours = await time(cli, "run", "--json", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`));
  server.close();
  const { matched } = JSON.parse(ours.stdout).totals;
  if (matched !== cases) throw new Error(`Only ${matched} of ${cases} cases matched.`);
  return {
    cases,
    "ms a request": latencyMs,
    "ledgerdiff, cases/s": Math.round(ours.rate),
    "bare SDK, cases/s": Math.round(bare.rate),
    ratio: Number((ours.rate / bare.rate).toFixed(2)),
    "ratio, first to last request": Number((bare.callingMs / ours.callingMs).toFixed(2)),
    requests: `${ours.requests} / ${bare.requests}`,
  };
}

const args = process.argv.slice(2);
if (args[0] === "bare") await bareLoop(args[1], Number(args[2]));
else {
  const rows = [];
  for (const cases of args.length > 0 ? args.map(Number) : [50, 500]) {
    for (const latencyMs of [0, 50]) rows.push(await compare(cases, latencyMs));
  }
  console.table(rows);
}
