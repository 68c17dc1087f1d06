import { expect, test } from "vitest";
import { folderWith } from "../../support/cli.js";
import { aModel, calling, creditOf, observe, saying, toolCall } from "./provider.js";

const OWN_TOOLS = `export default [{
  name: "issue_credit",
  description: "Credits the customer.",
  parameters: { type: "object", properties: { cents: { type: "integer" } }, required: ["cents"] },
  async mock({ cents }, { request, tools }) {
    if (cents < 0) throw new Error("the mock is broken");
    await tools.post_entries({ entries: [
      { account: "unused_time_credit", debit: cents, credit: 0 },
      { account: "customer_balance", debit: 0, credit: cents },
    ] });
    return { customer: request.customer.id };
  },
}];`;

function withOwnTools(...amounts) {
  const directory = folderWith({ "tools.mjs": OWN_TOOLS, "prompt.md": "Be fair." });
  const script = [...amounts.map((cents) => calling(toolCall("issue_credit", { cents }))), saying("Done.")];
  return observe(script, { prompt: "prompt.md", tools: ["get_subscription", "./tools.mjs"] }, { directory });
}

test("a user's own prompt and tools reach the model, and their mock posts the ledger", async () => {
  const { observation, requests } = await withOwnTools(3000);
  expect(observation.entries).toEqual(creditOf(3000));
  expect(requests[0].body.messages[0]).toEqual({ role: "system", content: "Be fair." });
  expect(requests[0].body.tools.map((tool) => tool.function.name)).toEqual(["get_subscription", "issue_credit"]);
  expect(requests[1].body.messages.at(-1).content).toBe('{"customer":"cus_1"}');
});

test("a model is held to the user's schema, and caught crediting twice through their tool", async () => {
  expect((await withOwnTools(29.99)).observation).toMatchObject({
    fault: "bad-arguments",
    message: expect.stringContaining("cents"),
  });
  expect((await withOwnTools(3000, 3000)).observation.fault).toBe("repeated-call");
});

test("a mock that throws is not held against the model", async () => {
  expect((await withOwnTools(-1)).observation).toMatchObject({
    outcome: "unavailable",
    message: "The mock of issue_credit failed: Error: the mock is broken",
  });
});

test("a mock that never settles errors its call instead of hanging the run", async () => {
  const directory = folderWith({
    "tools.mjs": 'export default [{ name: "wait", mock: () => new Promise(() => {}) }];',
  });
  const { observation } = await observe(
    [calling(toolCall("wait"))],
    { tools: ["./tools.mjs"] },
    { directory, timeoutMs: 500 },
  );
  expect(observation).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining("no result within 500 ms"),
  });
});

test.each([
  [{ tools: ["refund"] }, "one of get_subscription"],
  [{ tools: ["./none.mjs"] }, "none.mjs could not be loaded"],
  [{ tools: ["./unmocked.mjs"] }, "must be a function"],
  [{ tools: ["post_entries", "post_entries"] }, "two tools named"],
  [{ prompt: "none.md" }, "none.md is missing or empty"],
])("%j is a usage error", async (settings, words) => {
  const directory = folderWith({ "unmocked.mjs": 'export default [{ name: "a" }];' });
  await expect(aModel({ baseURL: "http://127.0.0.1:9/v1", ...settings }, { directory })).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining(words),
  });
});

test("a model with give_amounts answers with amounts, once, and is told of no accounts", async () => {
  const settings = { tools: ["get_subscription", "give_amounts"] };
  const give = (credit) => calling(toolCall("give_amounts", { credit, charge: 0 }));
  const { observation, requests } = await observe([give(3000), saying("Done.")], settings);
  expect(observation).toMatchObject({ outcome: "answered", entries: [], amounts: { credit: 3000, charge: 0 } });
  expect(JSON.stringify(requests[0].body)).not.toMatch(/post_entries|unused_time_credit/);
  expect((await observe([give(3000), give(1), saying("Done.")], settings)).observation.fault).toBe("repeated-call");
  expect((await observe([saying("It is 30.00.")], settings)).observation.fault).toBe("no-tool-call");
});
