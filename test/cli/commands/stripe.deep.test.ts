import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { resolveConfig } from "../../../src/config/load.js";
import { findLeftovers } from "../../../src/vendors/stripe/cleanup.js";
import { stripeClient } from "../../../src/vendors/stripe/client.js";
import { listen } from "../../../src/vendors/stripe/fake/listen.js";
import { bin, folderWith, ledgerdiff, repository, start } from "../../support/cli.js";
import { examplesWith, noIdempotencyKey, noUniqueEventIds, servedEndpoint } from "../../vendors/stripe/examples.js";
import { fakeAndClient, staged } from "../../vendors/stripe/support.js";

afterEach(() => vi.unstubAllEnvs());

const run = (cwd, ...args) => ledgerdiff(cwd, "run", ...args, "--seed", "1", "--db", ":memory:", "--json");

test("with no key, the day-based agent against Stripe raises two questions: days or seconds, and halves", async () => {
  const { code, json } = await run(repository, "stripe", "--cases", "100");
  expect(json.findings).toMatchObject([
    { dimension: "timeUnit", answers: { switch: "day", stripe: "second" } },
    { dimension: "rounding", answers: { switch: "half-up", stripe: "half-floor" } },
  ]);
  expect([code, json.agents.map(({ simulated }) => simulated)]).toEqual([1, [false, true]]);
});

test.each([
  ["as it is", undefined, 0, []],
  ["without its unique constraint", noUniqueEventIds, 1, expect.arrayContaining(["webhook-replay"])],
  ["without its idempotency key", noIdempotencyKey, 1, expect.arrayContaining(["charge-once"])],
])("the example service, %s, gets the verdict that it deserves", async (_, edit, exitCode, properties) => {
  const { code, json } = await run(examplesWith(edit), "--cases", "20");
  expect([code, json.findings.map(({ property }) => property)]).toEqual([exitCode, properties]);
});

test("the manual's configurations are valid, and its first refuses a live key", async () => {
  const manual = readFileSync(join(repository, "docs/stripe.md"), "utf8");
  const configs = [...manual.matchAll(/```json\n(.*?)```/gs)].map(([, json]) => JSON.parse(json));
  configs[0].agents.vendor.stripe.baseURL = "http://127.0.0.1:9";
  const folder = folderWith({ "switch.mjs": "export default () => [];", "ledgerdiff.config.json": configs[0] });
  expect(resolveConfig(configs[1], folder).agents.service).toMatchObject({ stateful: true, simulated: true });
  vi.stubEnv("STRIPE_SECRET_KEY", "sk_live_mine");
  const { code, stderr } = await ledgerdiff(folder, "run");
  expect([code, stderr]).toEqual([2, expect.stringContaining("holds a live key")]);
});

test("the served fake prorates an upgrade and posts its invoice as a webhook that the SDK verifies", async () => {
  const webhooks = [];
  const endpoint = createServer(async (request, response) => {
    webhooks.push([await text(request), request.headers["stripe-signature"]]);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(endpoint, "listening");
  onTestFinished(() => void endpoint.close());
  const args = ["fake", "stripe", "--port", "0", "--webhook-url", `http://127.0.0.1:${endpoint.address().port}`];
  const { child, output } = start(repository, process.execPath, [bin, ...args]);
  await once(child.stdout, "data");
  const stripe = stripeClient("sk_test_any", fetch, /http:[\d./:]+\d/.exec(output.stdout)[0]);
  await (await staged(stripe)).upgrade();
  const paid = () =>
    webhooks
      .map(([body, signature]) => stripe.webhooks.constructEvent(body, signature, "whsec_ledgerdiff"))
      .flatMap(({ type, data }) => (type === "invoice.paid" ? [data.object.amount_paid] : []));
  await expect.poll(paid, { timeout: 30_000 }).toEqual([9000, 2000]);
});

test("check-webhooks fails an endpoint that sends no receipt, and shows the timeline", async () => {
  const { url, stateUrl, port } = await servedEndpoint(["consumer.mjs", '["grant", "receipt"]', '["grant"]']);
  const args = [url, "--state-url", stateUrl, "--port", `${port}`, "--timeout-ms", "30000", "--orders-max", "1"];
  const { code, stdout } = await ledgerdiff(repository, "stripe", "check-webhooks", ...args);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/simulated.*A paid upgrade: agrees-with-vendor.*Timeline/s),
  ]);
});

test("cleanup removes a killed run's objects, and spares a live run's and the user's own", async () => {
  let ageSeconds = 7200;
  const { fake, stripe } = fakeAndClient({ now: () => Math.floor(Date.now() / 1000) - ageSeconds });
  const server = await listen(fake.fetch);
  onTestFinished(() => server.close());
  await stripe.testHelpers.testClocks.create({ frozen_time: 1, name: "ledgerdiff notes" });
  await stripe.coupons.create({ percent_off: 5, duration: "forever" });
  await staged(stripe, { discount: { percent: 10 } }, {}, "killed");
  ageSeconds = 0;
  await staged(stripe, {}, {}, "running");
  vi.stubEnv("STRIPE_SECRET_KEY", "sk_test_mine");
  const cleanUp = async (...args) => {
    const { code } = await ledgerdiff(repository, "stripe", "cleanup", "--base-url", server.baseURL, ...args);
    return [code, ...new Set((await findLeftovers(stripe)).map(({ runId }) => runId))];
  };
  expect(await cleanUp("--dry-run")).toEqual([0, "running", "killed"]);
  expect(await cleanUp()).toEqual([0, "running"]);
  expect(await cleanUp("--run", "running")).toEqual([0]);
  expect(fake.account.all("test_helpers.test_clock").map(({ name }) => name)).toEqual(["ledgerdiff notes"]);
  expect(fake.account.all("coupon").map(({ percent_off }) => percent_off)).toEqual([5]);
});
