import { expect, test } from "vitest";
import { checkConsumer } from "../../../src/vendors/stripe/consumer/check.js";
import { stories } from "../../../src/vendors/stripe/consumer/stories.js";
import { noUniqueEventIds, servedEndpoint } from "./examples.js";

const told = (name) => stories.filter((story) => story.name === name);
const DECLINED = "A declined upgrade";
const PAID = "A paid upgrade";

async function check(endpoint, chosen, options = {}) {
  return checkConsumer(
    { ...endpoint, afterFailedPayment: "keep-old", ordersMax: 24, timeoutMs: 30_000, ...options },
    chosen,
  );
}

test("the bundled consumer ends on the new plan with one receipt in all 24 orders of a paid upgrade", async () => {
  const [result] = await check(await servedEndpoint(), told(PAID));
  expect(result).toMatchObject({ orders: { tried: 24, possible: 24 }, failure: undefined });
});

test("the bundled consumer passes every other story", async () => {
  const others = stories.filter(({ name }) => name !== PAID);
  const results = await check(await servedEndpoint(), others, { ordersMax: 2 });
  expect(results.map(({ failure }) => failure)).toEqual(others.map(() => undefined));
});

test.each(["grace", "suspend"])(
  "a consumer that follows %s passes only when that is the stated policy",
  async (policy) => {
    const endpoint = await servedEndpoint(undefined, policy);
    const [stated] = await check(endpoint, told(DECLINED), { afterFailedPayment: policy, ordersMax: 1 });
    expect(stated.failure).toBeUndefined();
    const [other] = await check(endpoint, told(DECLINED));
    expect(other.failure.message).toContain('Under the policy "keep-old" it should be to basic');
  },
);

const TRUSTS_PAYLOAD = `if (object.object === "subscription") {
  const { id, nickname } = object.items.data[0].price;
  run("REPLACE INTO access VALUES (?, ?, ?, 0)", subscription, id, nickname);
}`;
const ANY_INVOICE = `if (!subscription) {
  record(event, (await stripe.subscriptions.list({ customer: object.customer })).data[0].id);
  return 200;
}`;

test.each([
  ["has no unique constraint on event ids", noUniqueEventIds, PAID, "webhook-replay", "grant for"],
  [
    "trusts the payload",
    ["consumer.mjs", "await refresh(subscription);", TRUSTS_PAYLOAD],
    PAID,
    "delivery-order",
    "basic",
  ],
  [
    "verifies no signature",
    ["consumer.mjs", /stripe\.webhooks\.constructEvent.*/, "JSON.parse(body);"],
    PAID,
    "webhook-signature",
    "forged",
  ],
  [
    "never sends a receipt",
    ["consumer.mjs", '["grant", "receipt"]', '["grant"]'],
    PAID,
    "agrees-with-vendor",
    "0 receipts",
  ],
  [
    "grants access for any invoice of the customer's",
    ["consumer.mjs", "if (!subscription) return 200;", ANY_INVOICE],
    "A declined upgrade, then an unrelated invoice is paid",
    "agrees-with-vendor",
    "not the subscription's",
  ],
])("a consumer that %s fails", async (_, edit, story, property, words) => {
  const [{ failure }] = await check(await servedEndpoint(edit), told(story));
  expect(failure).toMatchObject({ property, message: expect.stringContaining(words) });
});

/** Answers at once and works afterwards, as behind a queue. */
const queued = (work) => [
  "endpoint.mjs",
  "const server =",
  `const { receive, stateOf } = consumer;
   const processed = [];
   consumer.stateOf = (subscription) => ({ ...stateOf(subscription), processed });
   consumer.receive = (webhook) => {
     try {
       const event = connectStripe().webhooks.constructEvent(webhook.body, webhook.headers["stripe-signature"], secret);
       if (${work}) setTimeout(() => receive(webhook).then(() => processed.push(event.id)), 5);
       return 200;
     } catch {
       return 400;
     }
   };
   const server =`,
];

test("a consumer that works after it has answered is waited for", async () => {
  const [result] = await check(await servedEndpoint(queued("!processed.includes(event.id)")), told(PAID), {
    ordersMax: 2,
  });
  expect(result.failure).toBeUndefined();
});

test("a timeout says which event was created, accepted and processed", async () => {
  const results = await check(await servedEndpoint(queued('event.type !== "invoice.paid"')), stories, {
    timeoutMs: 1000,
  });
  expect(results).toHaveLength(1);
  expect(results[0].failure.message.replace(/evt_\w+/g, "evt").split("\n")).toEqual([
    "An event was accepted, but not processed within 1000 ms.",
    "evt (invoice.paid): created, accepted, not processed",
    "evt (customer.subscription.created): created, not accepted",
  ]);
});

test("a state address that answers something else is a mistake in usage, shown without its password", async () => {
  const endpoint = await servedEndpoint();
  const stateUrl = `${endpoint.stateUrl}s`;
  const checking = check({ ...endpoint, stateUrl: stateUrl.replace("//", "//ci:hunter2@") }, told(PAID));
  const { name, message } = await checking.catch((error) => error);
  expect([name, message.split(" ")[0], message]).toEqual([
    "UsageError",
    stateUrl,
    expect.stringContaining("answered 404"),
  ]);
  expect(message).not.toContain("hunter2");
});
