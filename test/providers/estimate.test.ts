import { expect, test } from "vitest";
import { estimateRun } from "../../src/providers/estimate.js";
import { describeEstimate } from "../../src/report/providers.js";
import { aModel, aSpec } from "../adapters/openai/provider.js";

const settings = { model: "steady", simulated: "./agents/models/simulated.ts", calculator: true };
const priced = { ...settings, price: { input: 3, output: 15 } };
const comparisonOf = (...agents) => ({ agents, settings: { features: [] }, cases: 100, trials: 2, budget: {} });

test("the low estimate is within a third of what a model that doesn't reason then costs", async () => {
  const { agents } = await estimateRun(comparisonOf(aSpec(priced, { provider: "p" })));
  const { usage } = await (await aModel(priced))();
  expect(Math.abs(agents[0].costUsd[0] / (200 * usage.costUsd) - 1)).toBeLessThan(1 / 3);
});

test("an estimate needs no key, says which prices are unknown, and warns of a budget that is too small", async () => {
  const listed = aSpec({ model: "gpt-4o", apiKeyEnv: "UNSET_KEY" }, { name: "listed", provider: "a" });
  const own = { name: "own", provider: "b", connection: { kind: "module" } };
  const estimate = await estimateRun(comparisonOf(listed, own, { name: "plain" }), {
    cases: 1000,
    budget: { costUsdMax: 1 },
  });
  expect(describeEstimate(estimate)).toEqual([
    expect.stringContaining("plus the agents whose cost is unknown"),
    expect.stringMatching(/listed: 2000 calls, \$\d\d\.\d\d to \$\d+/),
    "  own: 2000 calls, cost unknown",
    "The budget will stop the run early.",
  ]);
});
