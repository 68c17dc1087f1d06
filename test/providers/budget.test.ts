import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createSpending } from "../../src/providers/budget.js";

const model = { name: "model", provider: "a" };
const costing = (costUsd) => ({ outcome: "answered", entries: [], usage: { requests: 3, costUsd } });

/** 32 callers that go on until they are told to stop. */
async function spendAll(spending, observe, agent = model) {
  const result = { calls: 0, usd: 0, inFlightMost: 0, reason: undefined };
  let inFlight = 0;
  const caller = async () => {
    while (result.calls < 500) {
      const reason = await spending.admit(agent);
      if (reason) return Object.assign(result, { reason });
      const observation = observe(result.calls++);
      result.inFlightMost = Math.max(result.inFlightMost, ++inFlight);
      await sleep(agent.latencyMs ?? 0);
      inFlight--;
      result.usd += observation.usage?.costUsd ?? 0;
      spending.spend(agent, observation);
    }
  };
  await Promise.all(Array.from({ length: 32 }, caller));
  return result;
}

test("32 callers at once spend a dollar's budget to the last call and no further", async () => {
  const spent = await spendAll(createSpending({ costUsdMax: 1 }), () => costing(0.01));
  expect(spent).toMatchObject({ usd: expect.closeTo(1), inFlightMost: 32, reason: "The budget of $1 ran out." });
});

test("a budget smaller than one call is overshot by that call alone", async () => {
  expect((await spendAll(createSpending({ costUsdMax: 0.1 }), () => costing(0.5))).usd).toBe(0.5);
});

test("a money budget stops after one call at an unknown price, and says so", async () => {
  const spent = await spendAll(createSpending({ costUsdMax: 5 }), () => costing(undefined));
  expect(spent).toMatchObject({ calls: 1, reason: expect.stringContaining('price of agent "model" is unknown') });
});

test("a priced agent's call that comes without usage is charged like its dearest", async () => {
  const spent = await spendAll(createSpending({ costUsdMax: 1 }), (index) => costing(index === 0 ? 0.1 : undefined));
  expect(spent.calls).toBe(10);
});

test("an agent that is no model runs freely under a money budget", async () => {
  const spending = createSpending({ costUsdMax: 0.01 });
  const spent = await spendAll(spending, () => ({ outcome: "answered", entries: [] }), { name: "local" });
  expect(spent).toMatchObject({ calls: 500, reason: undefined });
});

test("what a resumed run had already spent counts", async () => {
  const spending = createSpending({ costUsdMax: 1, callsMax: 100 });
  for (let call = 0; call < 8; call++) spending.spend(model, costing(0.1));
  expect((await spendAll(spending, () => costing(0.1))).usd).toBeCloseTo(0.2);
});

test("budgets in calls and in seconds stop the run at their limits", async () => {
  expect(await spendAll(createSpending({ callsMax: 40 }), () => costing(1))).toMatchObject({ calls: 40, usd: 40 });
  let nowMs = 0;
  const spending = createSpending({ secondsMax: 60 }, () => nowMs);
  nowMs = 59_999;
  expect(await spending.admit(model)).toBeUndefined();
  nowMs = 60_000;
  expect(await spending.admit(model)).toBe("The budget of 60 seconds ran out.");
});

test.each([{ costUsdMax: 1 }, { callsMax: 100 }])(
  "under %j a fast agent leaves a slow one enough to finish the same cases",
  async (budget) => {
    const spending = createSpending(budget);
    const slow = { name: "slow", provider: "b", latencyMs: 30 };
    const spent = await Promise.all([model, slow].map((agent) => spendAll(spending, () => costing(0.01), agent)));
    expect(spent.map(({ usd }) => usd)).toEqual([expect.closeTo(0.5), expect.closeTo(0.5)]);
  },
);
