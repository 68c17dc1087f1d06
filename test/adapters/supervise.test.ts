import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Lost } from "../../src/adapters/link.js";
import { Supervisor } from "../../src/adapters/supervise.js";
import { aCall, resultOf } from "../support/agents.js";

// Only a hang takes time, so a busy machine changes nothing.
beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

/** An agent that takes calls in turn, and on one that `hangs` loses that call and all behind it. */
async function serialAgent(hangs, copiesMax = 1, { copiesMayClash = false, clashes = false } = {}) {
  const seen = { timeouts: 0, copies: 0, copiesMost: 0 };
  const agent = await new Supervisor({
    timeoutMs: 20,
    batchMax: 256,
    inFlightMax: 256,
    copiesMax,
    copiesMayClash,
    signal: new AbortController().signal,
    async start() {
      seen.copiesMost = Math.max(seen.copiesMost, ++seen.copies);
      let open = true;
      return {
        lost: clashes && seen.copies > 1 ? new Lost("crash", "Port taken") : undefined,
        async close() {
          seen.copies -= Number(open);
          open = false;
        },
      };
    },
    async attempt(line, calls) {
      const results = [];
      for (const { request } of calls) {
        if (!line.lost && hangs(request)) {
          seen.timeouts++;
          await new Promise(setImmediate);
          vi.advanceTimersByTime(20 / Math.max(1, seen.copies));
          line.lost = new Lost("timeout", "");
        }
        const entries = [{ account: "unused_time_credit", debit: request.plan.unitAmount / 3, credit: 0 }];
        results.push(line.lost ?? { outcome: "answered", entries });
      }
      return results;
    },
  }).open();
  return { agent, seen };
}

const told = (request) => request.customer.id === "hang";

test("a call that hangs once and then answers is no timeout", async () => {
  const hung = new Set();
  const { agent } = await serialAgent((request) => !hung.has(request) && hung.add(request));
  expect((await agent.run([aCall("a", 300), aCall("b", 600)])).map(resultOf)).toEqual([100, 200]);
});

test("a batch with many hangs waits about once for each, not twice", async () => {
  const { agent, seen } = await serialAgent(told);
  const calls = Array.from({ length: 40 }, (_, index) => aCall(index % 2 ? "hang" : "answer"));
  expect((await agent.run(calls)).map(resultOf)).toEqual(
    calls.map(({ request }) => (told(request) ? "timeout" : 3000)),
  );
  expect(seen.timeouts).toBeLessThanOrEqual(23);
});

test("where copies are allowed, suspects are tried side by side and every copy is closed", async () => {
  const { agent, seen } = await serialAgent(told, 8);
  const observations = await agent.run(Array.from({ length: 16 }, () => aCall("hang")));
  expect(observations.map(resultOf).slice(0, 8)).toEqual(Array(8).fill("timeout"));
  expect(seen.copiesMost).toBeGreaterThan(3);
  await agent.close();
  expect(seen.copies).toBe(0);
});

test.each([false, true])(
  "copies that may clash are used only if one passes its trial (clashes: %s)",
  async (clashes) => {
    const { agent, seen } = await serialAgent(told, 8, { copiesMayClash: true, clashes });
    const calls = Array.from({ length: 24 }, (_, index) => aCall(index % 2 ? "hang" : "answer"));
    expect((await agent.run(calls)).map(resultOf)).toEqual(Array(12).fill([3000, "timeout"]).flat());
    expect(seen.copiesMost > 2).toBe(!clashes);
    await agent.close();
    expect(seen.copies).toBe(0);
  },
);

test("an agent that always hangs has the rest of its batch handed back, and gets small batches", async () => {
  const { agent, seen } = await serialAgent(told);
  for (let batch = 0; batch < 3; batch++) await agent.run([aCall()]);
  expect(agent.batchMax).toBe(256);
  const results = (await agent.run(Array.from({ length: 256 }, () => aCall("hang")))).map(resultOf);
  expect([results[0], results.at(-1)]).toEqual(["timeout", "unavailable"]);
  expect(seen.timeouts).toBeLessThan(12);
  expect(agent.batchMax).toBe(4);
  expect((await agent.run([aCall()])).map(resultOf)).toEqual([3000]);
});

test("an agent that has never answered is given up on after three calls made alone", async () => {
  const { agent, seen } = await serialAgent(told);
  const observations = await agent.run(Array.from({ length: 40 }, () => aCall("hang")));
  expect(observations.filter(({ fatal }) => fatal)).toHaveLength(37);
  expect(seen.timeouts).toBe(4);
});

test("an agent that hangs on all of its opening cases still answers the others", async () => {
  const { agent } = await serialAgent(told);
  const calls = [...Array.from({ length: 4 }, () => aCall("hang")), aCall("a", 300), aCall("b", 600)];
  expect((await agent.run(calls)).map(resultOf)).toEqual([...Array(4).fill("timeout"), 100, 200]);
});

test("once hangs are proved, a call that was alone from the start waits only once", async () => {
  const { agent, seen } = await serialAgent(told);
  for (let count = 0; count < 3; count++) await agent.run([aCall(), aCall("hang")]);
  const before = seen.timeouts;
  expect((await agent.run([aCall("hang")])).map(resultOf)).toEqual(["timeout"]);
  expect(seen.timeouts - before).toBe(1);
});
