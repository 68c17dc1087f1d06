import { expect, test, vi } from "vitest";
import { defaultFeatures } from "../../../src/cases/features/index.js";
import { caseAt } from "../../../src/cases/generate.js";
import { stripeClient } from "../../../src/vendors/stripe/client.js";
import { scheduleAt } from "../../../src/world/schedule.js";
import { aCase } from "../../support/cases.js";
import { examplesWith, noIdempotencyKey, noUniqueEventIds } from "./examples.js";
import { player } from "./player.js";
import { booksOf, plan } from "./support.js";

const upgrade = aCase({ effectiveAt: "2026-04-21T00:00:00Z" });
const downgrade = { ...upgrade, newPlan: plan(3000) };

function service(edit = undefined, role = "proration") {
  const connection = {
    kind: "command",
    command: [process.execPath, "service.mjs"],
    hooks: ["setup", "observe", "webhook"],
  };
  return player(connection, { role, directory: examplesWith(edit) });
}

test.each(["proration", "cancellation"])(
  "the example service, as a %s agent, breaks no property under faults",
  async (role) => {
    const play = await service(undefined, role);
    const count = Number(process.env.LEDGERDIFF_STRIPE_SCHEDULES ?? 20);
    for (let index = 0; index < count; index++) {
      const { faults } = scheduleAt(3, index);
      const { observation, broken } = await play(caseAt({ features: defaultFeatures }, 3, index), ...faults);
      expect({ index, faults, broken, fault: observation.fault }).toEqual({ index, faults, broken: {} });
    }
  },
);

test("a refund that commits and then times out is made once, and twice without its idempotency key", async () => {
  const timeout = { kind: "processor", mode: "timeout", at: 2 };
  const sound = await (await service())(downgrade, timeout);
  expect(booksOf(sound.observation)).toMatchObject({ unused_time_credit: 3000, cash: -2000 });
  expect([sound.trace.state.movements, sound.broken]).toEqual([[{ kind: "refund", amount: 2000 }], {}]);
  const { broken } = await (await service(noIdempotencyKey))(downgrade, timeout);
  expect(broken).toEqual({ "charge-once": expect.stringContaining("2 refunds, $40.00 in all") });
});

const FINALIZE = "await stripe.invoices.finalizeInvoice(invoice.id);";
const failing = (mode, at) => ({ kind: "processor", mode, at });
const cancelling = (edit = undefined) => service(edit, "cancellation");

test("a draft that can't be finalized is finalized by Stripe an hour later, and the refund and the receipt follow", async () => {
  const { observation, trace, broken } = await (await cancelling())(upgrade, failing("invalid", 2));
  expect(booksOf({ ...observation, entries: trace.state.entries })).toMatchObject({
    unused_time_credit: 3000,
    cash: -3000,
  });
  expect([trace.state.notifications, broken]).toEqual([[{ kind: "receipt" }], {}]);
});

test("the events of a draft that is left to Stripe reach the service, under faults too", async () => {
  const leavesIt = ["billing.mjs", FINALIZE, "return;"];
  const { trace, broken } = await (await cancelling(leavesIt))(upgrade);
  expect([trace.state.notifications, broken]).toEqual([[{ kind: "receipt" }], {}]);
  const twice = await (await cancelling([leavesIt, noUniqueEventIds]))(upgrade, { kind: "replay", mode: "later" });
  expect(twice.broken).toEqual({ "webhook-replay": expect.stringContaining("receipt") });
});

test("a draft that a fault leaves held for ever is named, unless the failure was reported", async () => {
  const holds = (onError) => [
    "billing.mjs",
    FINALIZE,
    `try {
      await stripe.invoices.update(invoice.id, { auto_advance: false });
      await stripe.invoices.finalizeInvoice(invoice.id, { auto_advance: false });
    } catch (error) { ${onError}; }`,
  ];
  const [silent, reported] = [await cancelling(holds("return")), await cancelling(holds("throw error"))];
  expect((await silent(upgrade, failing("invalid", 3))).broken).toEqual({
    rollback: "It left a credit of $30.00 on a draft invoice that it never finalized.",
  });
  expect((await reported(upgrade, failing("invalid", 3))).broken).toEqual({});
});

test.each([
  [
    "credits by hand when finalizing times out",
    [
      "billing.mjs",
      FINALIZE,
      `try { ${FINALIZE} } catch {
        await stripe.customers.createBalanceTransaction(invoice.customer, { amount: invoice.total, currency: "usd" });
        return;
      }`,
    ],
    failing("timeout", 2),
    { rollback: expect.stringContaining("credited $60.00, where they were due $30.00") },
  ],
  [
    "takes the refund off the balance again when it is asked again",
    ["billing.mjs", ":balance`", ":balance` + Math.random()"],
    { kind: "repeat", mode: "later" },
    { recovery: expect.stringContaining("refunded $30.00 and left owing $30.00") },
  ],
])("a service that %s fails on Stripe's balance, though its books are right", async (_, edit, fault, broken) => {
  const play = await cancelling(edit);
  expect((await play(upgrade)).broken).toEqual({});
  expect((await play(upgrade, fault)).broken).toEqual(broken);
});

test("without its unique constraint on event ids, the service sends a second receipt", async () => {
  const play = await service(noUniqueEventIds);
  expect((await play(upgrade)).broken).toEqual({});
  const { broken } = await play(upgrade, { kind: "replay", mode: "later" });
  expect(broken).toEqual({ "webhook-replay": expect.stringContaining("receipt") });
});

test("a declined upgrade leaves the old plan and moves no money, and a timeline replays exactly", async () => {
  const play = await service();
  const { trace } = await play(upgrade, { kind: "decline" });
  expect(trace.state).toMatchObject({
    subscription: "active on basic × 1",
    access: "basic",
    movements: [],
    entries: [],
  });
  const cancelTwice = await service(undefined, "cancellation");
  const twice = { kind: "double-submit", mode: "lockstep", headStart: 0 };
  const [first, second] = [await cancelTwice(upgrade, twice), await cancelTwice(upgrade, twice)];
  expect(second.trace.timeline.map(({ text }) => text).sort()).toEqual(
    first.trace.timeline.map(({ text }) => text).sort(),
  );
});

test.each([
  ["leaves out the item's id", ({ newPrice }) => ({ price: newPrice, quantity: 5 }), "without its id"],
  ["does not send the seats again", ({ item, newPrice }) => ({ id: item, price: newPrice }), "resets the quantity"],
])("an integration that %s is told so", async (_, itemOf, words) => {
  async function handler(_request, { stripe: ids }) {
    const stripe = stripeClient(ids.apiKey, fetch, ids.baseURL);
    await stripe.subscriptions.update(ids.subscription, { items: [itemOf(ids)] });
    return [];
  }
  const play = await player({ kind: "function", handler });
  const { broken } = await play({ ...upgrade, plan: plan(900, 5), newPlan: plan(1500, 5) });
  expect(broken).toEqual({ "agrees-with-vendor": expect.stringContaining(words) });
});

test("a key in the user's own shell never reaches the service", async () => {
  vi.stubEnv("STRIPE_SECRET_KEY", "sk_live_mine");
  const play = await service().finally(() => vi.unstubAllEnvs());
  expect(booksOf((await play(upgrade)).observation)).toMatchObject({ cash: 2000 });
});

test("a case that Stripe can't express is skipped", async () => {
  const { observation } = await (await service())({ ...upgrade, threshold: { amount: 100, carried: 0 } });
  expect(observation).toMatchObject({ outcome: "unsupported", message: expect.stringContaining("threshold") });
});

const begun = new Set();
/** Puts the $20.00 that the upgrade costs on the balance, changes the plan, and returns its amounts. */
const movingTheBalance = ({ undoes = true, swallows = false, answers = true }) =>
  player({
    kind: "function",
    async handler(_request, { stripe: ids, attemptId }) {
      const stripe = stripeClient(ids.apiKey, fetch, ids.baseURL);
      const move = (amount) => stripe.customers.createBalanceTransaction(ids.customer, { amount, currency: "usd" });
      if (!begun.has(attemptId)) {
        await move(2000).catch((error) => (swallows ? undefined : Promise.reject(error)));
        begun.add(attemptId);
      }
      const items = [{ id: ids.item, price: ids.newPrice }];
      await stripe.subscriptions
        .update(ids.subscription, { items, proration_behavior: "none" })
        .catch(async (error) => {
          if (undoes) await move(-2000).then(() => begun.delete(attemptId));
          throw error;
        });
      return answers ? { net: 2000 } : undefined;
    },
  });

test.each([
  ["undoes its charge when the change is refused", {}, 2, {}],
  ["does so, and returns nothing", { answers: false }, 2, {}],
  [
    "leaves its charge when the change is refused",
    { undoes: false },
    2,
    { rollback: expect.stringContaining("left owing $20.00") },
  ],
  [
    "goes on when its charge is refused",
    { swallows: true },
    1,
    { rollback: expect.stringContaining("they gain $20.00") },
  ],
])("an integration that %s is held to Stripe's balance", async (_, habits, at, broken) => {
  begun.clear();
  expect((await (await movingTheBalance(habits))(upgrade, failing("invalid", at))).broken).toEqual(broken);
});

test("an update that is left pending by a declined card has changed nothing", async () => {
  async function handler(_request, { stripe: ids }) {
    await stripeClient(ids.apiKey, fetch, ids.baseURL).subscriptions.update(ids.subscription, {
      items: [{ id: ids.item, price: ids.newPrice }],
      proration_behavior: "always_invoice",
      payment_behavior: "pending_if_incomplete",
    });
  }
  const { trace, broken } = await (await player({ kind: "function", handler }))(upgrade, { kind: "decline" });
  expect([trace.state.subscription, trace.state.movements, broken]).toEqual(["active on basic × 1", [], {}]);
});
