import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stripeClient } from "../../../src/vendors/stripe/client.js";
import { createStripeFake } from "../../../src/vendors/stripe/fake/fake.js";
import { aRequest, booksOf, fakeAndClient, plan, staged, stripeAgent } from "./support.js";

const instant = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");
const DAY_SECONDS = 86_400;

describe("the fake gives the amounts that Stripe gave", () => {
  // biome-ignore format: source, period start and end, proration date, interval, unit amount, Stripe's line
  test.each([
    ["docs.stripe.com, prorations", 1596749288, 1599427688, 1598982148, "month", 1000, -166],
    ["docs.stripe.com, prorations", 1596749288, 1599427688, 1598982148, "month", 3252, 541],
    ["a reply pasted in 2016", 1456747059, 1459252659, 1456828633, "month", 4999, -4836],
    ["a reply pasted in 2016", 1456747059, 1459252659, 1456828633, "month", 14999, 14511],
    ["mozilla/fxa, a fixture", 1666635689, 1669314089, 1666635762, "month", 700, -700],
    ["mozilla/fxa, a fixture", 1666635689, 1669314089, 1666635762, "month", 1200, 1200],
    ["pay-rails/pay, 2025 swap", 1762799351, 1765391351, 1762799355, "month", 2500, -2500],
    ["pay-rails/pay, 2025 swap", 1762799351, 1794335351, 1762799355, "year", 25000, 25000],
    ["pay-rails/pay, 2025 swap and invoice", 1762799407, 1765391407, 1762799411, "month", 2500, -2500],
    ["pay-rails/pay, 2025 swap and invoice", 1762799407, 1794335407, 1762799411, "year", 25000, 25000],
    ["pay-rails/pay, 2023", 1682101993, 1684693993, 1682101996, "month", 2500, -2500],
    ["stripe-ruby-mock, a fixture", 1648320096, 1650998496, 1648320097, "month", 1500, -1500],
    ["Kiln-AI/stripe_world", 1790021304, 1792613304, 1792606824, "month", 1000, -3],
    ["Kiln-AI/stripe_world", 1790021304, 1792613304, 1792606824, "month", 1800, 4],
    ["Kiln-AI/stripe_world", 1790019915, 1792611915, 1791747915, "month", 2000, -667],
    ["Kiln-AI/stripe_world", 1790019915, 1792611915, 1791747915, "month", 1000, 333],
  ])("%s: %i to %i at %i, a %s at %i gives %i", async (_, start, end, at, interval, unitAmount, line) => {
    const { ask } = await stripeAgent({ simulated: true });
    const period = { start: instant(start), end: instant(end), interval };
    const [from, to] = line < 0 ? [plan(unitAmount), plan(0)] : [plan(0), plan(unitAmount)];
    const books = booksOf(await ask(aRequest({ period, effectiveAt: instant(at), plan: from, newPlan: to })));
    expect(books[line < 0 ? "unused_time_credit" : "deferred_revenue"]).toBe(-line);
  });

  const september = { start: "2026-09-01T00:00:00Z", end: "2026-10-01T00:00:00Z", interval: "month" };
  const august = { start: "2025-08-01T00:00:00Z", end: "2025-09-01T00:00:00Z", interval: "month" };

  // biome-ignore format: source and change, role, case, Stripe's credit and charge
  test.each([
    ["Kiln-AI/stripe_world: one seat to three", "proration", { period: september, effectiveAt: "2026-09-30T22:12:00Z", plan: plan(1000), newPlan: plan(1000, 3) }, 3, -7],
    ["Kiln-AI/stripe_world: cancelled after two seconds", "cancellation", { period: september, effectiveAt: "2026-09-01T00:00:02Z", plan: plan(1000) }, 1000, undefined],
    ["polarsource/polar: an upgrade at half off", "proration", { period: august, effectiveAt: "2025-08-08T00:00:00Z", plan: plan(5000), newPlan: plan(20000), discount: { percent: 50 } }, 1935, -7742],
  ])("%s", async (_, role, changes, credit, charge) => {
    const books = booksOf(await (await stripeAgent({ simulated: true })).ask(aRequest(changes, role)));
    expect([books.unused_time_credit, books.deferred_revenue]).toEqual([credit, charge]);
  });

  test.each([
    ["classic", -250],
    ["flexible", -417],
  ])("docs.stripe.com: in %s billing, removing one of two items under a 5.00 coupon credits %i", async (type, line) => {
    const { stripe } = fakeAndClient();
    const february = { start: "2025-02-01T00:00:00Z", end: "2025-03-01T00:00:00Z", interval: "month" };
    const { customer, price, sandbox, now } = await staged(stripe, { period: february, effectiveAt: february.start });
    const { id, items } = await stripe.subscriptions.create({
      customer,
      billing_mode: { type },
      items: [{ price: await price(1000) }, { price: await price(2000) }],
      discounts: [{ coupon: await sandbox.coupon({ amount: 500 }, "usd") }],
    });
    const subscription_details = {
      items: [{ id: items.data[0].id, deleted: true }],
      proration_behavior: "always_invoice",
      proration_date: now + 14 * DAY_SECONDS,
    };
    expect((await stripe.invoices.createPreview({ subscription: id, subscription_details })).total).toBe(line);
  });
});

test("the fake imports no arithmetic from the policy model, the ledger or the calendar", () => {
  const folder = new URL("../../../src/vendors/stripe/fake/", import.meta.url);
  const sources = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), "utf8"));
  const imports = sources.flatMap((source) => source.match(/\.\.\/(policy|billing|cases|base)\/[\w-]+/g) ?? []);
  expect([...new Set(imports)].sort()).toEqual(["../base/queues", "../base/retry", "../base/usage-error"]);
});

test.each([
  [{ cancel_at: 1_900_000_000 }, "cancel_at"],
  [{ items: [{ tax_rates: ["txr_1"] }] }, "items[0][tax_rates]"],
  [{ proration_behavior: "sometimes" }, "proration_behavior"],
  [{ proration_date: 1 }, "proration_date"],
  [{ payment_behavior: "pending_if_incomplete", cancel_at_period_end: true }, "cancel_at_period_end"],
])("%j is refused by name, and nothing is charged", async (params, param) => {
  const movements = [];
  const { stripe } = fakeAndClient({ onMovement: ({ amount }) => movements.push(amount) });
  const { upgrade } = await staged(stripe);
  await expect(upgrade(params)).rejects.toMatchObject({ statusCode: 400, param });
  expect(movements).toEqual([9000]);
});

test("an endpoint that it lacks, a live key and an old API version are each refused with the reason", async () => {
  const { fake, stripe } = fakeAndClient();
  await expect(stripe.payouts.list()).rejects.toThrow("does not implement GET /v1/payouts");
  await expect(stripe.prices.list({}, { apiVersion: "2022-08-01" })).rejects.toThrow("from 2022-11-15 on");
  const live = await fake.send("http://127.0.0.1/v1/prices", { headers: { Authorization: "Bearer sk_live_x" } });
  expect(live.status).toBe(401);
});

test("a metadata key is only ever text", async () => {
  const { fake } = fakeAndClient();
  const headers = { Authorization: "Bearer sk_test_x" };
  const body = "name=x&__proto__[polluted]=1&metadata[constructor]=y";
  await fake.send("http://127.0.0.1/v1/products", { method: "POST", headers, body });
  expect({}.polluted).toBeUndefined();
});

test("a decline is replayed for its key, and after a day the key charges afresh", async () => {
  let [now, declining] = [1_800_000_000, false];
  const { stripe } = fakeAndClient({ now: () => now, declines: () => declining });
  const { upgrade } = await staged(stripe);
  const attempt = () => upgrade({ payment_behavior: "error_if_incomplete" }, { idempotencyKey: "one" });
  declining = true;
  await expect(attempt()).rejects.toMatchObject({ code: "card_declined" });
  declining = false;
  await expect(attempt()).rejects.toMatchObject({ code: "card_declined" });
  now += DAY_SECONDS;
  expect((await attempt()).latest_invoice.amount_paid).toBe(2000);
});

test("a subscription anchored on the 31st renews on 28 February and then on 31 March", async () => {
  const { stripe } = fakeAndClient();
  const period = { start: "2026-01-31T00:00:00Z", end: "2026-02-28T00:00:00Z", interval: "month" };
  const { sandbox, clock, subscription, item } = await staged(stripe, { period, effectiveAt: period.start });
  await sandbox.advance(clock, item.current_period_end + DAY_SECONDS);
  const renewed = await stripe.subscriptions.retrieve(subscription.id, { expand: ["latest_invoice"] });
  expect(instant(renewed.items.data[0].current_period_end)).toBe("2026-03-31T00:00:00Z");
  expect(renewed.latest_invoice).toMatchObject({ status: "paid", amount_paid: 9000 });
});

test("usage is billed in full at a cancellation, beside the prorated credit for the plan", async () => {
  const { stripe } = fakeAndClient();
  const { customer, subscription } = await staged(stripe, {}, { meteredItem: true });
  const [{ event_name }] = (await stripe.billing.meters.list()).data;
  await stripe.billing.meterEvents.create({ event_name, payload: { stripe_customer_id: customer, value: "7" } });
  const params = { prorate: true, invoice_now: true, expand: ["latest_invoice"] };
  const { latest_invoice } = await stripe.subscriptions.cancel(subscription.id, params);
  expect(latest_invoice.lines.data.map(({ amount }) => amount)).toEqual([-3000, 700]);
});

test("a cancellation's invoice is a draft, and its credit reaches the balance an hour later", async () => {
  const { stripe } = fakeAndClient();
  const { customer, subscription, sandbox, clock, now } = await staged(stripe);
  const { latest_invoice } = await stripe.subscriptions.cancel(subscription.id, { prorate: true, invoice_now: true });
  const state = async () => {
    const { status, billing_reason, total, ending_balance } = await stripe.invoices.retrieve(latest_invoice);
    return [status, billing_reason, total, ending_balance, (await stripe.customers.retrieve(customer)).balance];
  };
  expect(await state()).toEqual(["draft", "subscription_cycle", -3000, null, 0]);
  await sandbox.advance(clock, now + 3600);
  expect(await state()).toEqual(["paid", "subscription_cycle", -3000, -3000, -3000]);
});

test("a cancellation with neither flag discards pending prorations", async () => {
  const { stripe } = fakeAndClient();
  const { upgrade, customer } = await staged(stripe);
  const { id } = await upgrade({ proration_behavior: "create_prorations" });
  const pending = async () => (await stripe.invoiceItems.list({ customer })).data.map(({ amount }) => amount);
  expect(await pending()).toEqual([-3000, 5000]);
  await stripe.subscriptions.cancel(id);
  expect(await pending()).toEqual([]);
});

test("cancel_at_period_end ends the subscription with its period, and bills nothing more", async () => {
  const { stripe } = fakeAndClient();
  const { sandbox, clock, subscription, item, customer } = await staged(stripe);
  await stripe.subscriptions.update(subscription.id, { cancel_at_period_end: true });
  await sandbox.advance(clock, item.current_period_end + DAY_SECONDS);
  expect((await stripe.subscriptions.retrieve(subscription.id)).status).toBe("canceled");
  expect((await stripe.invoices.list({ customer })).data.map(({ total }) => total)).toEqual([9000]);
});

test("a credit on the balance pays part of a one-off invoice", async () => {
  const { stripe } = fakeAndClient();
  const { customer } = await staged(stripe);
  await stripe.customers.createBalanceTransaction(customer, { amount: -300, currency: "usd" });
  await stripe.invoiceItems.create({ customer, amount: 1000, currency: "usd" });
  const { id } = await stripe.invoices.create({ customer, pending_invoice_items_behavior: "include" });
  expect(await stripe.invoices.pay(id)).toMatchObject({ total: 1000, amount_paid: 700, ending_balance: 0 });
});

test("an item can be put on a draft, and on no other invoice", async () => {
  const { stripe } = fakeAndClient();
  const { customer } = await staged(stripe);
  const { id: invoice } = await stripe.invoices.create({ customer, currency: "usd" });
  const add = (amount) => stripe.invoiceItems.create({ customer, invoice, amount, currency: "usd" });
  for (const amount of [1000, -300]) await add(amount);
  expect((await stripe.invoiceItems.list({ customer, pending: true })).data).toEqual([]);
  expect(await stripe.invoices.pay(invoice)).toMatchObject({ total: 700, amount_paid: 700, lines: { total_count: 2 } });
  await expect(add(1)).rejects.toMatchObject({ statusCode: 400, param: "invoice" });
});

test("an advancing clock can't be deleted, and a payment can't be refunded beyond its amount", async () => {
  const { stripe } = fakeAndClient({ advanceMs: 60_000 });
  const { clock, now } = await staged(stripe, { effectiveAt: "2026-04-01T00:00:00Z" });
  const [{ payment }] = (await stripe.invoicePayments.list()).data;
  await expect(stripe.refunds.create({ payment_intent: payment.payment_intent, amount: 9001 })).rejects.toThrow("9000");
  await stripe.testHelpers.testClocks.advance(clock, { frozen_time: now + 1 });
  await expect(stripe.testHelpers.testClocks.del(clock)).rejects.toMatchObject({ statusCode: 429 });
});

test("any value in any parameter of a case's requests is served or refused, and never breaks the fake", async () => {
  const odd = ["", "0", "-1", "1.5", "x", "true", "9".repeat(15), "9".repeat(30), "__proto__"];
  const edits = fc.tuple(fc.noBias(fc.nat(99)), fc.noBias(fc.nat(99)), fc.constantFrom(...odd));
  const statuses = new Set();
  for (const [request, place, value] of fc.sample(edits, { seed: 1, numRuns: 150 })) {
    const fake = createStripeFake();
    let [requests, thrown] = [0, undefined];
    const stripe = stripeClient("sk_test_any", async (url, init) => {
      const form = [...new URLSearchParams(init.body)];
      if (form.length > 0 && requests++ === request % 11) form[place % form.length][1] = value;
      const response = await fake.send(url, { ...init, body: `${new URLSearchParams(form)}` }).catch((error) => {
        thrown = error;
        return Response.json({ error: {} }, { status: 400 });
      });
      statuses.add(response.status);
      return response;
    });
    await staged(stripe, { discount: { percent: 10 }, tax: { percent: 20, inclusive: false } })
      .then(({ upgrade }) => upgrade())
      .catch(() => {});
    expect(thrown).toBeUndefined();
  }
  expect([...statuses].sort()).toEqual([200, 400]);
});
