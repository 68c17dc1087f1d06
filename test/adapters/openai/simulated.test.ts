import { expect, test } from "vitest";
import { SIGNATURE } from "../../../src/adapters/openai/simulated/requests.js";
import { simulatedTransport } from "../../../src/adapters/openai/simulated/server.js";
import { defaultFeatures } from "../../../src/cases/features/index.js";
import { caseAt } from "../../../src/cases/generate.js";
import { requestFor } from "../../../src/cases/request.js";
import { defaultPolicy } from "../../../src/policy/dimensions.js";
import { entriesUnder } from "../../../src/policy/post.js";
import { scheduleAt } from "../../../src/world/schedule.js";
import { aModel, creditOf, read } from "./provider.js";

const simulated = "./agents/models/simulated.ts";
const settings = { features: defaultFeatures };
const lines = (entries) => entries.map(({ account, debit, credit }) => `${account} ${debit} ${credit}`).sort();

test.each([
  ["cancellation", "chat"],
  ["proration", "responses"],
])("a %s model that follows the bundled prompt, over %s, posts what the default policy does", async (role, api) => {
  const ask = await aModel({ model: "steady", simulated, calculator: true, api }, { role });
  for (let index = 0; index < 60; index++) {
    const source = caseAt(settings, 1, index);
    expect(lines((await ask({ source })).entries)).toEqual(
      lines(entriesUnder(defaultPolicy, requestFor(role, source))),
    );
  }
});

test("a simulated model slips on some askings of one case, and on the same ones in another run", async () => {
  const credits = async () => {
    const ask = await aModel({ model: "hasty", simulated });
    const observations = await Promise.all(Array.from({ length: 30 }, () => ask()));
    return observations.map((one) => one.fault ?? one.entries[0].debit);
  };
  const first = await credits();
  expect(first).toEqual(expect.arrayContaining([3000, 3100]));
  expect(await credits()).toEqual(first);
});

test("a model that keeps its key credits the customer once under every fault", async () => {
  const ask = await aModel({ model: "steady", simulated, calculator: true }, { stateful: true });
  const fired = new Set();
  for (let index = 0; index < 60; index++) {
    const { entries, trace } = await ask({ schedule: scheduleAt(1, index) });
    const operations = trace.fired.some(({ kind }) => kind === "second-operation") ? 2 : 1;
    expect(entries).toEqual(creditOf(3000));
    expect(trace.state.entries.filter(({ account }) => account === "unused_time_credit")).toHaveLength(operations);
    for (const { kind } of trace.fired) fired.add(kind);
  }
  expect([...fired]).toEqual(expect.arrayContaining(["crash", "error", "double-submit"]));
});

const user = { role: "user", content: "Cancel." };
const asked = { role: "assistant", signature: SIGNATURE, tool_calls: [read] };
const result = { role: "tool", tool_call_id: read.id, content: "{}" };

test.each([
  ["a sound conversation", [user, asked, result], 200],
  ["a result that answers no call", [user, result], 400],
  ["a call left unanswered", [user, asked, user], 400],
  ["a call answered twice", [user, asked, result, result], 400],
  ["a call without its signature", [user, { ...asked, signature: undefined }, result], 400],
  ["a call without its type", [user, { ...asked, tool_calls: [{ ...read, type: undefined }] }, result], 400],
  ["a result that isn't text", [user, asked, { ...result, content: {} }], 400],
  ["no messages", [], 400],
])("the fake, given %s, answers as a provider would", async (_, messages, status) => {
  const body = JSON.stringify({ model: "m", messages, tools: [] });
  const { fetch } = simulatedTransport(() => "Done.").options;
  const answer = await fetch("http://models.invalid/v1/chat/completions", { method: "POST", body });
  expect(answer.status).toBe(status);
});
