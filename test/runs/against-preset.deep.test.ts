import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { presetNames, presets } from "../../src/policy/presets.js";
import { explainAgent } from "../../src/runs/one-off/explain.js";
import { folderWith, repository, warmLedgerdiff } from "../support/cli.js";
import { creditOff, except, following, project } from "../support/run.js";

async function differences(agent, against, settings = {}) {
  const explanation = await explainAgent(project(following(), agent, settings).config, "switch", { against });
  return explanation.against.differences?.map(
    (one) => `${one.dimension} ${one.value} ${one.vendorValue} ${one.grounds}`,
  );
}

test.each(presetNames)("an agent that follows %s differs from it in nothing", async (name) => {
  expect(await differences(following(presets[name].policy.proration), name)).toEqual([]);
});

test("each difference says whether the vendor's answer has a source", async () => {
  const agent = following({ effectiveDay: "unused", rounding: "down", discountRounding: "price" });
  expect(await differences(agent, "stripe")).toEqual([
    "timeUnit day second confirmed",
    "rounding down half-floor inferred",
    "discountRounding price exact assumed",
  ]);
});

test("a difference that can't change an amount on these cases is left out", async () => {
  const agent = following({ timeUnit: "second", tax: "none", settlement: "refund" });
  expect(await differences(agent, "recurly")).toEqual([]);
  const taxed = { cases: { features: [...defaultFeatures, "tax"] } };
  expect(await differences(agent, "recurly", taxed)).toEqual(["tax none line confirmed"]);
});

test("an agent with no policy is not said to agree", async () => {
  expect(await differences(({ day }) => ({ credit: day * 7, charge: 1 }), "stripe")).toBeUndefined();
});

test("nor is one that keeps to the vendor's on only some cases", async () => {
  const stripe = presets.stripe.policy.proration;
  const agent = except(
    ({ plan }) => plan.seats > 1,
    (request) => creditOff((request.day % 7) + 3, stripe)(request),
    stripe,
  );
  expect(await differences(agent, "stripe")).toBeUndefined();
});

test("an agent with an edit is compared, and differs in that edit too", async () => {
  const { config } = project(following(), creditOff(50, { rounding: "half-floor" }));
  const { against } = await explainAgent(config, "switch", { against: "stripe" });
  expect(against).toMatchObject({
    differences: [{ dimension: "timeUnit" }],
    asIf: ["the credit is 50 minor units more"],
  });
});

test("the command needs no entry for the preset, and suggests the nearest name", async () => {
  const cancel = { role: "cancellation", module: join(repository, "agents/starter/cancel.mjs") };
  const folder = folderWith({ "ledgerdiff.config.json": { agents: { cancel } } });
  const { stdout } = await warmLedgerdiff(folder, "explain", "cancel", "--against", "stripe");
  expect(stdout).toMatch(/Stripe says +in seconds \(timeUnit: second\)\n +Grounds +Confirmed by docs.stripe.com/);
  expect(await warmLedgerdiff(folder, "explain", "cancel", "--against", "strip")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no preset "strip". Did you mean "stripe"?'),
  });
});
