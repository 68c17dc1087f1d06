import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { readReply } from "../../src/adapters/reply.js";
import { charts } from "../../src/billing/chart.js";
import { readLedger } from "../../src/billing/ledger.js";
import { createStripeFake } from "../../src/vendors/stripe/fake/fake.js";
import { listen } from "../../src/vendors/stripe/fake/listen.js";
import { damaged, resultOrRefusal } from "../config/damage.js";
import { aCall, aSpec, listening, opened, resultOf } from "../support/agents.js";
import { folderWith } from "../support/cli.js";
import { aRequest, stripeAgent } from "../vendors/stripe/support.js";
import { aModel, aProvider, calling, post, saying, toolCall } from "./openai/provider.js";

const SEED = 1;

/** Replies that are right in most places and anything at all in the rest. */
function repliesWith(junk) {
  const or = (usual) => fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: junk, weight: 1 });
  const some = (fields, requiredKeys = []) => or(fc.record(fields, { requiredKeys, noNullPrototype: true }));
  const list = (item) => or(fc.array(item, { maxLength: 3 }));
  const amount = or(fc.nat());
  const account = or(fc.constantFrom("unused_time_credit", "cash", "__proto__"));
  const entries = list(some({ account, debit: amount, credit: amount, memo: junk }, ["account"]));
  const kind = or(fc.constantFrom("fault", "unavailable", "unsupported"));
  const extras = {
    usage: some({ inputTokens: amount, costUsd: amount }),
    transcript: list(some({ role: or(fc.string()), content: junk, tool_calls: list(some({ function: junk })) })),
  };
  const error = some({ kind, message: or(fc.string()), retryAfterMs: amount });
  return fc.oneof(entries, some({ entries, ...extras }, ["entries"]), some({ error, ...extras }, ["error"]));
}

const json = repliesWith(fc.jsonValue({ maxDepth: 2 })).map((reply) => JSON.stringify(reply));
const texts = fc.oneof(
  { arbitrary: json, weight: 4 },
  { arbitrary: fc.tuple(json, fc.nat(80)).map(([text, length]) => text.slice(0, length)), weight: 1 },
  { arbitrary: fc.string({ unit: "binary" }), weight: 1 },
);

/** Each is a ledger that can be read and stored, or says what went wrong. Both kinds must have come up. */
function expectSound(observations, failure = "fault") {
  for (const observation of observations) {
    expect(JSON.parse(JSON.stringify(observation))).toEqual(observation);
    if (observation.outcome === "answered") expect(readLedger(observation.entries, charts.standard, 2)).toBeDefined();
    else
      expect([
        ["fault", "unavailable", "unsupported"].includes(observation.outcome),
        typeof observation.message,
      ]).toEqual([true, "string"]);
  }
  expect(observations.map(({ outcome }) => outcome)).toEqual(expect.arrayContaining(["answered", failure]));
}

test("whatever a module returns is a ledger or a clear failure", () => {
  const cycle = {};
  cycle.self = cycle;
  const anything = fc.anything({ maxDepth: 2, withBigInt: true, withDate: true, withMap: true, withSparseArray: true });
  const junk = fc.oneof(
    anything,
    anything,
    fc.constantFrom(cycle, Symbol("odd"), () => {}),
  );
  expectSound(fc.sample(repliesWith(junk), { seed: SEED, numRuns: 1500 }).map((reply) => readReply(reply)));
});

test("whatever a service answers, with whatever status, is a ledger or a clear failure", async () => {
  const statuses = fc.constantFrom(200, 200, 200, 204, 400, 429, 500, 501, 503);
  const answers = fc.sample(fc.tuple(statuses, texts), { seed: SEED, numRuns: 300 });
  const { url } = await listening((response, { request }) => {
    const [status, text] = answers[request.customer.id];
    response.writeHead(status).end(text);
  });
  const agent = await opened(aSpec({ kind: "url", url }));
  expectSound(await agent.run(answers.map((_, index) => aCall(`${index}`))));
});

test("whatever a command prints or answers, its next call still gets its own credit", async () => {
  const lines = fc.sample(texts, { seed: SEED, numRuns: 300 });
  const source = `const lines = require("./lines.json");
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, request } = JSON.parse(line);
      const text = lines[request.customer.id];
      if (text?.startsWith("{")) console.log('{"id":' + id + "," + text.slice(1));
      console.log(JSON.stringify({ id, entries: [{ account: "unused_time_credit", debit: request.plan.unitAmount }] }));
    });`;
  const directory = folderWith({ "agent.cjs": source, "lines.json": lines });
  const agent = await opened(aSpec({ kind: "command", command: [process.execPath, "agent.cjs"] }, { directory }));
  const observations = await agent.run(lines.flatMap((_, index) => [aCall(`${index}`), aCall("sound", index + 1)]));
  expectSound(observations);
  expect(observations.filter((_, index) => index % 2).map(resultOf)).toEqual(lines.map((_, index) => index + 1));
});

test("whatever a model passes to post_entries is a ledger or a clear failure", async () => {
  const written = fc.sample(texts, { seed: SEED, numRuns: 100 });
  const { baseURL } = await aProvider(({ messages }) =>
    messages.length > 2 ? saying("Done.") : calling(toolCall("post_entries", written.pop())),
  );
  const ask = await aModel({ baseURL });
  expectSound(await Promise.all(written.map(() => ask())));
});

const bodies = {
  chat: calling(post()).body,
  responses: {
    status: "completed",
    output: [
      { type: "message", content: [{ type: "output_text", text: "Posting." }] },
      { type: "function_call", call_id: "c1", name: "post_entries", arguments: post().function.arguments },
    ],
    usage: { input_tokens: 1000, output_tokens: 100, input_tokens_details: { cached_tokens: 10 } },
  },
};

test.each(Object.keys(bodies))("whatever a provider sends over %s is a ledger or a clear failure", async (api) => {
  const sent = fc.sample(damaged(bodies[api]), { seed: SEED, numRuns: 100 });
  const done = api === "chat" ? saying("Done.") : { body: { output: [] } };
  const { baseURL } = await aProvider(({ messages, input }) =>
    (messages ?? input).length > 2 ? done : { body: JSON.stringify(sent.pop() ?? bodies[api]) },
  );
  const ask = await aModel({ baseURL, api, price: { input: 1, output: 1 } });
  expectSound(await Promise.all(sent.map(() => ask())));
});

test("whatever Stripe sends is a ledger or a clear failure", async () => {
  const fake = createStripeFake();
  let [requests, seed] = [0, SEED];
  const server = await listen(async (request) => {
    const response = await fake.fetch(request);
    if (++requests % 11 !== 0) return response;
    const sound = await response.json();
    // Most of a reply is never read, so every third is replaced whole.
    const replies = requests % 3 ? damaged(sound) : fc.constantFrom({}, "ok", { id: "x" }, { error: {} });
    return Response.json(fc.sample(replies, { seed: seed++, numRuns: 1 })[0] ?? {});
  });
  onTestFinished(server.close);
  const { ask } = await stripeAgent({ simulated: true, baseURL: server.baseURL });
  const observations = [];
  for (let count = 0; count < 40; count++) observations.push(await resultOrRefusal(() => ask(aRequest())));
  expectSound(observations.filter(Boolean), "unavailable");
});

test("a reply nested too deeply to copy is read without overflowing the stack", () => {
  const deep = JSON.parse("[".repeat(100_000) + "]".repeat(100_000));
  const entries = [{ account: "unused_time_credit", debit: 3000 }];
  expect(resultOf(readReply({ entries, transcript: [deep] }))).toBe(3000);
  expect(resultOf(readReply([{ ...entries[0], memo: deep }]))).toBe("reply");
});
