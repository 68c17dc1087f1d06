import { expect, test } from "vitest";
import { aCall } from "../../support/agents.js";
import { folderWith } from "../../support/cli.js";
import { aProvider, failing, saying } from "../openai/provider.js";
import talker from "./fixtures/talker.mjs";
import { anAgent, fixture } from "./proxied.js";

const connections = {
  module: { module: fixture("talker.mjs") },
  "module with tools": { module: fixture("talker.mjs"), tools: true },
  command: { command: [process.execPath, fixture("../../fixtures/command.mjs"), fixture("talker.mjs")] },
};
const replies = ["Shall I go ahead?", "Done.", "It was $30.00."];
const aTalk = (manner = {}) => ({ ...aCall(), script: { manner, confirms: true } });

test.each(Object.keys(connections))("a %s's whole conversation is priced, recorded and replayed", async (kind) => {
  const [{ baseURL, requests }, directory] = [await aProvider(replies.map(saying)), folderWith()];
  const settings = {
    ...connections[kind],
    conversation: true,
    modelProxy: { baseURL, price: { input: 1, output: 0 } },
  };
  const open = (mode) => anAgent(settings, { replies: { mode, directory } });
  const recorded = await (await open("record"))(aTalk());
  expect(recorded).toMatchObject({ amounts: { credit: 3000 }, usage: { costUsd: expect.closeTo(0.003, 9) } });
  expect(recorded.transcript.map(({ content }) => content)).toEqual([
    "Be brief.",
    ...recorded.talk.turns.flatMap(({ message }, turn) => [message, replies[turn]]),
  ]);

  const replay = await open("replay");
  // Another manner of the same case must not use up this one's replies.
  expect(await replay({ ...aTalk({ declines: true }), attemptId: "other" })).toMatchObject({ outcome: "unavailable" });
  expect(await replay(aTalk())).toEqual(recorded);
  expect(requests).toHaveLength(3);
});

test("an outage part-way through a conversation is errored, with or without the proxy", async () => {
  const { baseURL } = await aProvider([saying(replies[0]), failing(402, "Add credits")]);
  const throwing = () => Promise.reject(Object.assign(new Error("Slow down"), { status: 429 }));
  for (const settings of [
    { function: talker, modelProxy: { baseURL } },
    { function: throwing, provider: "p" },
  ])
    expect((await (await anAgent({ ...settings, conversation: true }))(aTalk())).outcome).toBe("unavailable");
});
