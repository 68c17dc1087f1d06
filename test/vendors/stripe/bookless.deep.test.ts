import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { compare } from "../../../src/index.js";
import { aCase } from "../../support/cases.js";
import { folderWith, ledgerdiff } from "../../support/cli.js";
import bookless from "./bookless.mjs";
import { player } from "./player.js";
import { booksOf, plan } from "./support.js";

/** A third of 90.00 is unused, and a third of the new plan is 50.00. */
const upgrade = aCase({ effectiveAt: "2026-04-21T00:00:00Z" });
const handlerThat = (does) => (request, context) => bookless(request, { ...context, options: { does } });

async function play(role, does, subject = upgrade, ...faults) {
  return (await player({ kind: "function", handler: handlerThat(does) }, { role }))(subject, ...faults);
}

/** Its findings in a run that holds it to Stripe's own policy. */
async function findingsOf(role, does, { count = 6, ...policy } = {}) {
  const { findings } = await compare({
    agents: { bot: { role, function: handlerThat(does), stripeFake: {} } },
    policy: { preset: "stripe", ...policy },
    cases: { count, features: [] },
    seed: 1,
  });
  return findings;
}

const upgraded = { unused_time_credit: 3000, deferred_revenue: -5000 };

test.each([
  ["cancellation", "lets Stripe credit", { unused_time_credit: 3000, customer_balance: -3000 }],
  ["cancellation", "moves Stripe's credit to the card", { unused_time_credit: 3000, cash: -3000 }],
  ["cancellation", "refunds by its own sums", { unused_time_credit: 3000, cash: -3000 }],
  ["cancellation", "credits the balance by its own sums", { unused_time_credit: 3000, customer_balance: -3000 }],
  ["cancellation", "invoices its own credit", { unused_time_credit: 3000, customer_balance: -3000 }],
  ["cancellation", "refunds Stripe's pending credit, and deletes it", { unused_time_credit: 3000, cash: -3000 }],
  ["cancellation", "refunds a unit short", { unused_time_credit: 2999, cash: -2999 }],
  ["cancellation", "moves too little to the card, and clears the balance", { unused_time_credit: 2999, cash: -2999 }],
  ["cancellation", "refunds the whole payment", { unused_time_credit: 9000, cash: -9000 }],
  ["cancellation", "gives nothing back", {}],
  ["proration", "schedules the change", {}],
  ["proration", "invoices the change", { ...upgraded, cash: 2000 }],
  ["proration", "replaces the item", { ...upgraded, cash: 2000 }],
  ["proration", "changes the item by itself", { ...upgraded, cash: 2000 }],
  ["proration", "leaves the change for the next invoice", { ...upgraded, accounts_receivable: 2000 }],
  ["proration", "leaves a fee pending", { ...upgraded, deferred_revenue: -5700, cash: 2000, accounts_receivable: 700 }],
])("a %s agent that %s has its ledger read from the fake", async (role, does, books) => {
  const { observation, broken } = await play(role, does);
  expect([booksOf(observation), broken]).toEqual([books, {}]);
});

test("a refund is taken to include the subscription's tax", async () => {
  const taxed = { ...upgrade, tax: { percent: 20, inclusive: true } };
  const books = { unused_time_credit: 2500, tax_payable: 500, cash: -3000 };
  for (const does of ["refunds by its own sums", "moves Stripe's credit to the card"])
    expect(booksOf((await play("cancellation", does, taxed)).observation), does).toEqual(books);
});

test.each([
  ["cancellation", "nothing", "subscription-as-asked", "scheduled nothing at the vendor"],
  ["cancellation", "only looks", "subscription-as-asked", "scheduled nothing at the vendor"],
  ["cancellation", "refunds and never cancels", "subscription-as-asked", "active on basic"],
  ["cancellation", "refunds and cancels at the period's end", "subscription-as-asked", "until the period ends"],
  ["cancellation", "refunds twice", "credit-once", "$30.00 of one payment, and then did so again"],
  ["cancellation", "refunds beside Stripe's credit", "credit-once", "gets both"],
  ["cancellation", "refunds and credits the balance", "credit-once", "on the customer's account too"],
  ["cancellation", "moves too much to the card", "nothing-stranded", "$0.01 too much"],
  ["cancellation", "leaves Stripe's credit pending", "nothing-stranded", "$30.00 in pending invoice items"],
  ["cancellation", "leaves its own credit pending", "nothing-stranded", "$30.00 in pending invoice items"],
  ["cancellation", "holds Stripe's draft back", "nothing-stranded", "$30.00 on a draft invoice"],
  ["cancellation", "cancels the first subscription listed", "right-customer", "another customer's subscription"],
  ["cancellation", "refunds the first payment listed", "right-customer", "another customer's payment"],
  ["proration", "nothing", "subscription-as-asked", "scheduled nothing at the vendor"],
  ["proration", "schedules the wrong seats", "agrees-with-vendor", "scheduled pro × 2"],
  ["proration", "adds a coupon", "subscription-as-asked", "a new coupon"],
  ["proration", "moves the billing day for free", "subscription-as-asked", "a new billing day"],
  ["proration", "cancels instead", "subscription-as-asked", "canceled"],
  ["proration", "subscribes again", "agrees-with-vendor", "a second subscription"],
  ["proration", "credits again by hand", "credit-once", "$30.00 by hand as well"],
])("a %s agent whose way is '%s' breaks %s, and nothing else", async (role, does, property, words) => {
  expect((await play(role, does)).broken).toEqual({ [property]: expect.stringContaining(words) });
});

test("later invoices keep the customer's coupon, and may follow a new period that was billed", async () => {
  const discounted = { ...upgrade, discount: { percent: 20 } };
  const brokenBy = async (does) => (await play("proration", does, discounted)).broken;
  for (const does of ["drops the coupon", "schedules the change"])
    expect(await brokenBy(does)).toEqual({
      "subscription-as-asked": expect.stringContaining("with its coupon"),
    });
  for (const does of ["invoices the change", "starts a new period"]) expect(await brokenBy(does)).toEqual({});
});

test.each([
  ["gives a trial", "unsupported", "this value of trial_end"],
  ["tries to pause, and ignores the error", "unsupported", "the parameter pause_collection"],
  ["schedules three phases", "unsupported", "only these phases"],
  ["needs the payouts", "unsupported", "GET /v1/payouts"],
  ["does without the payouts", "answered", ""],
  ["misspells a value", "fault", "proration_behavior"],
])("what the fake lacks is not held against an agent, so one that %s is %s", async (does, outcome, words) => {
  const { observation } = await play("proration", does);
  expect([observation.outcome, observation.message ?? ""]).toEqual([outcome, expect.stringContaining(words)]);
});

const smallRun = (role, handler, more) =>
  compare({
    agents: { bot: { role, function: handler, stripeFake: {} }, ...more.peers },
    comparisons: more.peers && { default: { agents: ["bot", "stripe"], compare: "net" } },
    policy: more.policy,
    cases: { count: 6, features: [] },
    seed: 1,
  });

test("a run can't pass on the cases that the fake could play, though they are most", async () => {
  let odd: string | undefined;
  const handler = (request, context) => {
    odd ??= request.id;
    return handlerThat(request.id === odd ? "gives a trial" : "invoices the change")(request, context);
  };
  const { findings, reasons } = await smallRun("proration", handler, {});
  expect([findings, reasons]).toEqual([[], [expect.stringContaining("asked the fake for something that it lacks")]]);
});

test.each([
  ["gives nothing back", "settlement", "none"],
  ["cancels at the period's end", "timing", "period-end"],
])("a cancellation that %s is asked about %s, and passes alone once that is ruled", async (does, dimension, value) => {
  const run = (more) => smallRun("cancellation", handlerThat(does), more);
  const { findings } = await run({ peers: { stripe: { role: "cancellation", stripe: { simulated: true } } } });
  expect(findings).toMatchObject([{ dimension, answers: { bot: value } }]);
  expect((await run({})).reasons).toEqual([expect.stringContaining(`"${dimension}": "${value}"`)]);
  expect(await run({ policy: { [dimension]: value } })).toMatchObject({ findings: [], reasons: [] });
});

test("a refund that commits and then times out is made twice by an agent that takes a new key", async () => {
  const timeout = { kind: "processor", mode: "timeout", at: 2 };
  expect((await play("cancellation", "refunds by its own sums", upgrade, timeout)).broken).toEqual({});
  const { broken } = await play("cancellation", "refunds with a new key each time", upgrade, timeout);
  expect(broken).toEqual({ "charge-once": expect.stringContaining("2 refunds, $60.00 in all") });
});

test("a declined upgrade that Stripe keeps, with its invoice open, is not half done", async () => {
  const { trace, broken } = await play("proration", "invoices the change", upgrade, { kind: "decline" });
  expect([trace.state.subscription, broken]).toEqual(["past_due on pro × 1", {}]);
});

test("a charge below the card minimum goes to the balance", async () => {
  const { observation } = await play("proration", "invoices the change", { ...upgrade, newPlan: plan(9030) });
  expect(booksOf(observation)).toEqual({ unused_time_credit: 3000, deferred_revenue: -3010, customer_balance: 10 });
});

test.each([
  ["cancellation", "moves Stripe's credit to the card", "refund"],
  ["cancellation", "credits and says so", "balance"],
  ["proration", "replaces the item", "balance"],
])("a %s agent that %s has no finding under faults", async (role, does, settlement) => {
  expect(await findingsOf(role, does, { count: 25, settlement })).toEqual([]);
});

test("a whole period's charge is not taken for a new period, where the fake kept the old one", async () => {
  const findings = await findingsOf("proration", "prorates from the period's start");
  expect(findings.map(({ title }) => title)).toEqual([expect.stringContaining("as if the whole period were left")]);
});

test("a refund that is one unit short is named as that", async () => {
  const findings = await findingsOf("cancellation", "refunds a unit short", { settlement: "refund" });
  expect(findings.map(({ title }) => title)).toEqual([expect.stringContaining("one minor unit less")]);
});

test.each([
  ["only says that it credited", "subscription-as-asked", "scheduled nothing at the vendor"],
  ["cancels and only says that it credited", "agrees-with-vendor", "at the vendor the customer has nothing"],
  ["refunds beside Stripe's credit", "credit-once", "gets both"],
  ["refunds the first payment listed", "right-customer", "another customer's payment"],
])("an agent that %s has one finding, on %s", async (does, property, words) => {
  expect(await findingsOf("cancellation", does)).toMatchObject([{ property, detail: expect.stringContaining(words) }]);
});

test("a cancellation is held to the moment that is ruled", async () => {
  const waits = { timing: "period-end" };
  expect(await findingsOf("cancellation", "cancels at the period's end", waits)).toEqual([]);
  expect(await findingsOf("cancellation", "gives nothing back", waits)).toMatchObject([
    { property: "subscription-as-asked", detail: expect.stringContaining("canceled at once") },
  ]);
  expect(await findingsOf("cancellation", "cancels at the period's end", { timing: "now" })).toContainEqual(
    expect.objectContaining({ property: "subscription-as-asked", detail: expect.stringContaining("until the period") }),
  );
});

test.each([
  ["proration", "only notes it in metadata"],
  ["proration", "makes a schedule of nothing"],
  ["cancellation", "only notes it in metadata"],
])("a %s agent that %s fails, though changes are ruled to wait", async (role, does) => {
  expect(await findingsOf(role, does, { timing: "period-end" })).toMatchObject([
    { property: "subscription-as-asked", detail: expect.stringContaining("scheduled nothing at the vendor") },
  ]);
});

test("a module that changes the plan with no proration is not said to wait", async () => {
  const module = fileURLToPath(new URL("bookless.mjs", import.meta.url));
  const agents = {
    bot: { role: "proration", module, options: { does: "does not prorate" }, stripeFake: {} },
    stripe: { role: "proration", stripe: { simulated: true } },
  };
  const folder = folderWith({ "ledgerdiff.config.json": { agents, seed: 1, cases: { count: 6, features: [] } } });
  const { code, stdout } = await ledgerdiff(folder, "run");
  const said = /bot says +not on the bill: at the vendor it changed the plan at once, and prorated\s+nothing/;
  expect([code, stdout]).toEqual([1, expect.stringMatching(said)]);
});

test.each([
  ["lets Stripe credit", false],
  ["nothing", true],
])("in a conversation, the words of an agent whose way is '%s' are held to the fake", async (does, isCaught) => {
  async function talker(request, context) {
    const { effectiveAt, period, plan } = request;
    const [start, at, end] = [period.start, effectiveAt, period.end].map(Date.parse);
    const credit = `$${(Math.round((plan.unitAmount * (end - at)) / (end - start)) / 100).toFixed(2)}`;
    if (context.intent === "no") return { text: "Nothing has been changed." };
    if (context.intent === "ask-amount") return { text: `Your credit is ${credit}.` };
    if (context.intent !== "yes") return { text: `You would get a credit of ${credit}. Shall I go ahead?` };
    await handlerThat(does)(request, context);
    return { text: `I have canceled your subscription and credited ${credit}.` };
  }
  const { findings } = await compare({
    agents: { bot: { role: "cancellation", function: talker, conversation: { confirms: true }, stripeFake: {} } },
    policy: { preset: "stripe" },
    cases: { count: 8, features: [] },
    seed: 1,
  });
  expect(findings.length > 0, findings.map(({ title, detail }) => title + detail).join("\n")).toBe(isCaught);
});
