import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aCase } from "../../support/cases.js";
import { ledgerdiff } from "../../support/cli.js";
import { examplesWith } from "./examples.js";

const WATCHED = ["subscription-as-asked", "access-as-asked", "agrees-with-vendor"];

/** Runs the example service, with one edit, beside itself on one case. */
async function run(edit, { role = "cancellation", fault = "long-wait", policy } = {}) {
  const folder = examplesWith(edit);
  const service = {
    role,
    command: [process.execPath, "service.mjs"],
    hooks: ["setup", "observe", "webhook"],
    stripeFake: {},
  };
  const files = {
    "ledgerdiff.config.json": { agents: { service, twin: service }, policy },
    "case.json": { ...aCase({ effectiveAt: "2026-04-21T00:00:00Z" }), faults: [{ kind: fault }] },
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  const { code, json } = await ledgerdiff(folder, "run", "--cases-file", "case.json", "--json");
  const own = json.findings.filter(({ agent }) => agent !== "twin");
  const held = json.properties.filter(({ name, checked, failed }) => WATCHED.includes(name) && checked && !failed);
  return {
    code,
    broken: own.map(({ property, dimension }) => property ?? dimension),
    detail: own[0]?.detail,
    held: held.map(({ name }) => name),
  };
}

const neverRevokes = ["consumer.mjs", 'status === "active" ||', 'status === "active" || status === "canceled" ||'];
const cancelsWith = (call) => ["billing.mjs", /stripe\.subscriptions\.cancel\(.*\);/, `stripe.subscriptions.${call};`];

test.each(["cancellation", "proration"])("the example service agrees with Stripe after a %s", async (role) => {
  expect(await run(undefined, { role })).toMatchObject({
    code: 0,
    held: ["subscription-as-asked", "agrees-with-vendor"],
  });
});

test.each(["long-wait", "lost"])("access that outlasts a cancellation fails, under the fault %s", async (fault) => {
  expect(await run(neverRevokes, { fault })).toMatchObject({
    code: 1,
    broken: ["agrees-with-vendor"],
    detail: expect.stringContaining("access to basic, and the vendor has the subscription canceled"),
  });
});

test("books that show no access are not said to agree with Stripe", async () => {
  expect(await run(["service.mjs", "access: plan,", ""])).toMatchObject({ code: 0, held: ["subscription-as-asked"] });
});

test.each([
  ["period-end", { broken: [], held: ["subscription-as-asked", "agrees-with-vendor"] }],
  [
    "now",
    { code: 1, broken: ["subscription-as-asked", "timing"], detail: expect.stringContaining("until the period ends") },
  ],
])("cancel_at_period_end is judged by a timing of %s", async (timing, result) => {
  const edit = cancelsWith("update(subscription.id, { cancel_at_period_end: true })");
  expect(await run(edit, { policy: { timing } })).toMatchObject(result);
});

test("a change of plan that also sets the subscription to end fails", async () => {
  const edit = ["billing.mjs", "proration_date:", "cancel_at_period_end: true, proration_date:"];
  expect(await run(edit, { role: "proration" })).toMatchObject({ code: 1, broken: ["subscription-as-asked"] });
});
