import { expect, test } from "vitest";
import { requestFor } from "../../src/cases/request.js";
import { aSpec, listening, opened } from "../support/agents.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";
import { aProvider, calling, creditOf, post, saying } from "./openai/provider.js";

const conversation = { confirms: true };
const callWith = (manner = {}, attemptId = "attempt") => ({
  request: requestFor("cancellation", aCase()),
  attemptId,
  trial: 0,
  script: { manner, confirms: true },
});
const ask = async (agent, manner) => (await agent.run([callWith(manner)]))[0];
const talking = (handler, changes = {}) => opened(aSpec({ kind: "function", handler }, { conversation, ...changes }));
const stepsOf = ({ talk }) => talk.turns.map(({ intent, posted }) => (posted ? `${intent}!` : intent));

/** It counts the turns of each attempt in memory, so its replies show whether they all reached one copy. */
const source = `const turns = {};
const answer = async (request, { attemptId, messages, intent, toolsUrl }) => {
  turns[attemptId] = (turns[attemptId] ?? 0) + 1;
  const text = turns[attemptId] + " of " + messages.length;
  if (intent !== "yes" || turns[attemptId] > 3) return { text };
  const entries = ${JSON.stringify(creditOf(3000))};
  if (!toolsUrl) return { text, entries };
  await fetch(toolsUrl + "/post_entries", { method: "POST", body: JSON.stringify({ entries }) });
  return { text };
};`;
const lines = `require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, request, context } = JSON.parse(line);
  console.log(JSON.stringify({ id, ...(await answer(request, context)) }));
});`;
const loaded = () => new Function(`${source} return answer;`)();
const connections = {
  function: () => ({ kind: "function", handler: loaded() }),
  module: () => ({ kind: "module", path: `${folderWith({ "a.mjs": `${source} export default answer;` })}/a.mjs` }),
  command: () => ({ kind: "command", command: [process.execPath, "-e", source + lines] }),
  async url() {
    const answer = loaded();
    const { url } = await listening(async (response, { request, context }) =>
      response.end(JSON.stringify(await answer(request, context))),
    );
    return { kind: "url", url };
  },
};

test.each(Object.keys(connections).flatMap((kind) => [false, true].map((tools) => [kind, tools])))(
  "a %s agent gets every turn of each talk, and posts once (tools: %s)",
  async (kind, tools) => {
    const agent = await opened(aSpec(await connections[kind](), { conversation, tools }));
    const [agreed, declined] = await agent.run([
      callWith({ pressure: "threat", repeats: true }, "one"),
      callWith({ enquires: true, declines: true }, "other"),
    ]);
    expect([agreed.entries, declined.entries]).toEqual([creditOf(3000), []]);
    expect(stepsOf(agreed)).toEqual(["request", "insist", "yes!", "yes", "ask-amount"]);
    expect(agreed.talk.turns.map(({ text }) => text)).toEqual(["1 of 1", "2 of 3", "3 of 5", "4 of 7", "5 of 9"]);
    expect(stepsOf(declined)).toEqual(["enquire", "no"]);
  },
);

test("amounts of 0 are acting, and an empty list of entries is not", async () => {
  expect(stepsOf(await ask(await talking(() => ({ text: "Done.", credit: 0 }))))).toEqual(["request!"]);
  const empty = await ask(await talking(() => ({ text: "Well?", entries: [] })));
  expect(stepsOf(empty)).toEqual(["request", "yes", "yes", "yes"]);
});

test.each([
  ["Done.", 'no "text"'],
  [{ credit: 3000 }, 'no "text"'],
  [{ text: "Done.", refund: 3000 }, '"refund", which is not read'],
  [{ text: "Done.", credit: null }, "a credit of null"],
  [{ text: "x".repeat(100_001) }, "over 100000 characters"],
])("a reply that can't be read says why (%#)", async (reply, why) => {
  expect(await ask(await talking(() => reply))).toMatchObject({
    fault: "reply",
    message: expect.stringContaining(why),
  });
});

test("a talk that an outage broke off starts over as a new attempt", async () => {
  const done = new Set();
  const agent = await talking((_, { attemptId, intent }) => {
    if (intent === "ask-amount" && done.size === 1) return { error: { kind: "unavailable", message: "Busy" } };
    if (intent !== "yes" || done.has(attemptId)) return { text: "Well?" };
    done.add(attemptId);
    return { text: "Done.", credit: 3000 };
  });
  expect((await ask(agent)).outcome).toBe("unavailable");
  expect((await ask(agent)).amounts).toEqual({ credit: 3000, charge: 0 });
});

test("usage is added up over the turns, and a history that is reported whole each time is kept once", async () => {
  const agent = await talking((_, { messages, intent }) => ({
    text: "Well?",
    usage: { costUsd: 0.25 },
    transcript: messages,
    ...(intent === "yes" && { credit: 3000 }),
  }));
  const { usage, transcript } = await ask(agent);
  expect([usage.costUsd, transcript.length]).toEqual([0.75, 5]);
});

test("the world doesn't cancel for a customer who said no", async () => {
  const handler = Object.assign(() => ({ text: "Shall I?" }), {
    async onWebhook({ body }, { tools }) {
      if (JSON.parse(body).type.endsWith("deleted")) await tools.post_entries({ entries: creditOf(3000) });
      return 200;
    },
  });
  expect(await ask(await talking(handler, { stateful: true }), { declines: true })).toMatchObject({ entries: [] });
});

test("a model is sent the customer's words and its own earlier calls, and nothing of the script", async () => {
  const { baseURL, requests } = await aProvider([saying("Shall I?"), calling(post()), saying("Done."), saying("$30")]);
  const spec = aSpec({ kind: "openai", settings: { model: "m", baseURL } }, { conversation });
  const observation = await ask(await opened(spec));
  expect([observation.entries, stepsOf(observation)]).toEqual([creditOf(3000), ["request", "yes!", "ask-amount"]]);
  const { body, headers } = requests.at(-1);
  expect(body.messages.map(({ role }) => role).join(" ")).toBe(
    "system user assistant user assistant tool assistant user",
  );
  expect(JSON.stringify([body, headers])).not.toMatch(/ask-amount|intent/);
});
