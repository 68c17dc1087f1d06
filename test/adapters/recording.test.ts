import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UsageError } from "../../src/base/usage-error.js";
import { caseAt } from "../../src/cases/generate.js";
import { requestFor } from "../../src/cases/request.js";
import { readCases } from "../../src/config/case-file/read.js";
import { resolveConfig } from "../../src/config/load.js";
import { recordAgent } from "../../src/runs/one-off/record-agent.js";
import { storedScheduleAt } from "../../src/world/schedule.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";

const wholePrice = ({ plan }) => [{ account: "unused_time_credit", debit: plan.unitAmount }];

function project(handler, files = {}, settings = {}, shared = {}) {
  const folder = folderWith(files);
  const config = resolveConfig(
    { agents: { cancel: { role: "cancellation", function: handler, ...settings } }, ...shared },
    folder,
  );
  const out = join(folder, "last.jsonl");
  return {
    folder,
    out,
    callAt: (index) => ({
      ...aCall(),
      subject: caseAt(config.defaults.settings, 7, index),
      request: requestFor("cancellation", caseAt(config.defaults.settings, 7, index)),
    }),
    record: (request = {}) =>
      recordAgent(config, "cancel", { out, seed: 7, cases: 30, ...request }, new AbortController().signal),
    replay: (changes = {}) => opened(aSpec({ kind: "recording", path: out }, changes)),
  };
}

test("a recording gives back each answer and each failure, and declines any other case", async () => {
  const { record, replay, callAt } = project((request) =>
    request.day === 1 ? request.missing.field : wholePrice(request),
  );
  await record();
  const calls = Array.from({ length: 30 }, (_, index) => callAt(index));
  const expected = calls.map(({ request }) => (request.day === 1 ? "crash" : request.plan.unitAmount));
  const altered = callAt(0);
  altered.request.plan.seats++;
  expect(expected).toContain("crash");
  expect((await (await replay()).run([...calls, callAt(30), altered])).map(resultOf)).toEqual([
    ...expected,
    "unsupported",
    "unsupported",
  ]);
});

test("a user's own cases are recorded, and found whatever the order of their fields", async () => {
  const tax = { percent: 20, inclusive: true };
  const { record, replay, folder } = project(wholePrice, { "cases.jsonl": JSON.stringify(aCase({ tax })) });
  await record({ casesFile: join(folder, "cases.jsonl") });
  const request = requestFor("cancellation", aCase({ tax: { inclusive: true, percent: 20 } }));
  expect((await (await replay()).run([{ ...aCall(), request }])).map(resultOf)).toEqual([9000]);
});

test("a stateful agent's answer stands only for the faults that it met", async () => {
  const posts = (request, { tools }) => tools.post_entries({ idempotencyKey: "k", entries: wholePrice(request) });
  const { record, replay, callAt } = project(posts, {}, { stateful: true });
  await record({ cases: 3 });
  const calls = [2, 1].map((index) => ({ ...callAt(2), schedule: storedScheduleAt(7, index, callAt(2).subject) }));
  const [same, other] = await (await replay({ stateful: true })).run(calls);
  expect([resultOf(same), resultOf(other)]).toEqual([calls[0].request.plan.unitAmount, "unsupported"]);
  expect(same.trace.timeline.length).toBeGreaterThan(0);
});

test("as a cases file, a recording brings the faults that each case met", async () => {
  const posts = (request, { tools }) => tools.post_entries({ idempotencyKey: "k", entries: wholePrice(request) });
  const { record, callAt, out } = project(posts, {}, { stateful: true });
  await record();
  const faults = [];
  for await (const one of readCases(out, {}, 99)) faults.push(one.faults);
  expect(faults).toEqual(
    Array.from({ length: 30 }, (_, index) => storedScheduleAt(7, index, callAt(index).subject).faults),
  );
});

test("an outage is retried, and one that lasts leaves the earlier recording as it was", async () => {
  const tried = new Set();
  let fatal = false;
  const { record, out } = project((request, { attemptId }) => {
    const down = request.day === 1 && (fatal || (!tried.has(attemptId) && tried.add(attemptId)));
    return down ? { error: { kind: "unavailable", message: "Database down", fatal } } : wholePrice(request);
  });
  expect((await record()).outcomes.answered).toBe(30);
  const earlier = readFileSync(out, "utf8");
  fatal = true;
  expect(await record()).toMatchObject({ stopped: expect.stringContaining("Database down"), path: `${out}.partial` });
  expect([readFileSync(out, "utf8"), existsSync(`${out}.partial`)]).toEqual([earlier, true]);
});

test("a file that is not a recording is neither overwritten nor answered from", async () => {
  const { record, replay, folder } = project(wholePrice, { "last.jsonl": "subscriptions" });
  await expect(record()).rejects.toThrow("exists and is not a recording");
  await expect(replay()).rejects.toThrow("is not a recording");
  expect(readdirSync(folder)).toEqual(["last.jsonl"]);
});

test("a recording of the other role, or a damaged one, is refused", async () => {
  const { record, replay, out } = project(wholePrice);
  await record();
  await expect(replay({ role: "proration" })).rejects.toThrow('Set "role" to "cancellation"');
  const lines = readFileSync(out, "utf8").split("\n");
  writeFileSync(out, lines.slice(0, 11).join("\n"));
  await expect(replay()).rejects.toThrow("has 10 of its 30 answers");
  writeFileSync(out, lines.with(4, "<<<<<<< HEAD").join("\n"));
  await expect(replay()).rejects.toThrow("damaged at line 5");
});

test("recording a paid agent keeps to the budget", async () => {
  let spentUsd = 0;
  const priced = (request) => ({ entries: wholePrice(request), usage: { costUsd: 1 }, spent: ++spentUsd });
  const { record } = project(priced, {}, { provider: "vendor" }, { budget: { costUsdMax: 5 } });
  expect(await record()).toMatchObject({ stopped: "The budget of $5 ran out.", outcomes: { answered: 5 } });
  expect(spentUsd).toBe(5);
});

test("however a recording is altered, it gives the recorded credits or is refused", async () => {
  const { record, replay, callAt, out } = project(wholePrice);
  await record({ cases: 3 });
  const sound = readFileSync(out, "utf8");
  const calls = [0, 1, 2].map(callAt);
  const answers = async (text) => {
    writeFileSync(out, text);
    return (await (await replay()).run(calls)).map(resultOf);
  };
  const credits = calls.map(({ request }) => request.plan.unitAmount);
  expect(await answers(`\ufeff${sound.replaceAll("\n", "\r\n")}`)).toEqual(credits);
  const edits = fc.tuple(fc.noBias(fc.nat(sound.length)), fc.nat(3), fc.constantFrom("", "7", '"', "\n", "null"));
  for (const [at, removed, added] of fc.sample(edits, { seed: 1, numRuns: 200 })) {
    const result = await answers(sound.slice(0, at) + added + sound.slice(at + removed)).catch((error) => error);
    if (!(result instanceof UsageError)) expect(result).toEqual(credits);
  }
});
