import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { damaged, resultOrRefusal } from "../../config/damage.js";
import { aCase } from "../../support/cases.js";
import { folderWith } from "../../support/cli.js";
import { aModel, aProvider, calling, creditOf, post, saying } from "./provider.js";

const KEY = "sk-test-0123456789";

/** Records against a model that posts one unit more each time that it is asked, and then loses provider and key. */
async function recorded(calls, runIds = ["night"]) {
  let amount = 3000;
  const provider = await aProvider(({ messages }) =>
    messages.length === 2 ? calling(post(amount++)) : saying(`Done, ${KEY}`),
  );
  const directory = folderWith({ "prompt.txt": "Cancel it." });
  const replies = join(directory, "replies");
  const settings = { baseURL: provider.baseURL, apiKeyEnv: "MY_KEY", prompt: "prompt.txt" };
  vi.stubEnv("MY_KEY", KEY);
  const observations = [];
  for (const runId of runIds) {
    const ask = await aModel(settings, { directory }, { runId, replies: { mode: "record", directory: replies } });
    for (const call of calls) observations.push(await ask(call));
  }
  vi.unstubAllEnvs();
  provider.close();
  const replay = (changes = {}) =>
    aModel({ ...settings, ...changes }, { directory }, { replies: { mode: "replay", directory: replies } });
  return { observations, replay, directory, replies };
}

test("replay gives each trial and each repeat its own recorded answer, with no key and no provider", async () => {
  const { observations, replay } = await recorded([{ trial: 0 }, { trial: 1 }, { trial: 0 }]);
  const ask = await replay();
  const [second, first, repeat] = [await ask({ trial: 1 }), await ask({ trial: 0 }), await ask({ trial: 0 })];
  expect([first, second, repeat]).toEqual(observations);
  expect(observations.map(({ entries }) => entries)).toEqual([3000, 3001, 3002].map(creditOf));
});

test("another trial, case, prompt, tool or parameter is a miss, and never an answer", async () => {
  const { replay, directory } = await recorded([{}]);
  const miss = (words) => ({ outcome: "unavailable", message: expect.stringContaining(words) });
  expect(await (await replay())({ trial: 1 })).toMatchObject(miss("was not recorded"));
  expect(await (await replay())({ source: aCase({ discount: { percent: 5 } }) })).toMatchObject(
    miss("was not recorded"),
  );
  expect(await (await replay({ calculator: true }))()).toMatchObject(miss("have changed"));
  expect(await (await replay({ parameters: { temperature: 0 } }))()).toMatchObject(miss("have changed"));
  writeFileSync(join(directory, "prompt.txt"), "Cancel it, please.");
  expect(await (await replay())()).toMatchObject(miss("have changed"));
});

test("a resumed run keeps what it had recorded, and a new run replaces it", async () => {
  const firstAfter = async (runIds) => (await (await (await recorded([{}], runIds)).replay())()).entries;
  expect(await firstAfter(["night", "night"])).toEqual(creditOf(3000));
  expect(await firstAfter(["night", "next"])).toEqual(creditOf(3001));
});

test("a recording holds no key, and a damaged or missing one is a usage error", async () => {
  const { replay, replies } = await recorded([{}]);
  const file = join(replies, readdirSync(replies)[0]);
  expect(readFileSync(file, "utf8")).toContain("Done, [key]");
  writeFileSync(file, "{");
  await expect((await replay())()).rejects.toThrow("is not a recording");
  const context = { replies: { mode: "replay", directory: join(replies, "none") } };
  await expect(aModel({ simulated: "./agents/models/simulated.ts" }, {}, context)).rejects.toThrow(
    "no replies to replay",
  );
});

test("however a file of replies is damaged, replaying it gives the recorded credit or a clear failure", async () => {
  const { replay, replies } = await recorded([{}]);
  const file = join(replies, readdirSync(replies)[0]);
  const ask = await replay();
  for (const input of fc.sample(damaged(JSON.parse(readFileSync(file, "utf8"))), { seed: 1, numRuns: 150 })) {
    writeFileSync(file, JSON.stringify(input));
    const observation = await resultOrRefusal(() => ask({ attemptId: "same" }));
    if (observation?.outcome === "answered") expect(observation.entries).toEqual(creditOf(3000));
    else if (observation) expect(observation.message).toEqual(expect.any(String));
  }
});
