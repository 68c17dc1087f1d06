import { describe, expect, test } from "vitest";
import { defaultFeatures } from "../../../src/cases/features/index.js";
import { caseAt } from "../../../src/cases/generate.js";
import { requestFor } from "../../../src/cases/request.js";
import { givenOver } from "../../../src/policy/life/given.js";
import { presets } from "../../../src/policy/presets.js";
import { aLife, netsOf, stripeAgent } from "./support.js";

const seat = (id, unitAmount, seats = 1) => ({ id, unitAmount, seats });
const subscribe = (items, more = {}) => ({
  at: "2026-04-01",
  operation: "subscribe",
  interval: "month",
  items,
  ...more,
});
const change = (at, items, more = {}) => ({ at, operation: "change", items, ...more });
const [basic, pro] = [[seat("basic", 9000)], [seat("pro", 15000)]];

async function nets(steps, until, settings = {}) {
  const { ask } = await stripeAgent({ simulated: true, ...settings });
  return netsOf(await ask(aLife(steps, until)));
}

describe("the examples in Stripe's documentation", () => {
  test.each([
    ["classic", -250],
    ["flexible", -417],
  ])("in %s billing, removing one of two items under a 5.00 coupon credits %i", async (billingMode, net) => {
    const items = [seat("small", 1000), seat("large", 2000)];
    const steps = [subscribe(items, { discount: { amount: 500 } }), change("2026-04-16", items.slice(1))];
    expect(await nets(steps, "2026-04-17", { billingMode })).toEqual({ "2026-04-01": 2500, "2026-04-16": net });
  });

  test.each([
    ["classic", 75],
    ["flexible", 175],
  ])("in %s billing, usage on both sides of a new price comes to %i", async (billingMode, net) => {
    const api = (unitAmount) => [{ id: "api", unitAmount, metered: true }];
    const use = (at, quantity) => ({ at, operation: "usage", item: "api", quantity });
    const steps = [subscribe(api(10)), use("2026-04-05", 10), change("2026-04-15", api(15)), use("2026-04-20", 5)];
    expect(await nets(steps, "2026-05-01", { billingMode })).toEqual({ "2026-05-01": net });
  });

  test("under create_prorations a change is billed with the renewal", async () => {
    const steps = [
      subscribe([seat("silver", 1000)], { at: "2020-08-06T21:28:08Z" }),
      change("2020-09-01T17:42:28Z", [seat("gold", 3252)]),
    ];
    expect(await nets(steps, "2020-09-07", { prorationBehavior: "create_prorations" })).toEqual({
      "2020-08-06T21:28:08Z": 1000,
      "2020-09-06T21:28:08Z": 3627,
    });
  });

  test("the billing day returns to the 31st after a short month", async () => {
    const billed = await nets([subscribe(basic, { at: "2026-01-31" })], "2026-05-01");
    expect(Object.keys(billed)).toEqual(["2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30"]);
  });
});

test("a tier's flat amount is billed from the first seat on, as the life says", async () => {
  const steps = [
    { upTo: 2, unitAmount: 100, flatAmount: 1000 },
    { upTo: null, unitAmount: 60, flatAmount: 5 },
  ];
  const opening = async (mode, seats) =>
    (await nets([subscribe([{ id: "team", tiers: { mode, steps }, seats }])], "2026-04-01"))["2026-04-01"];
  expect(await Promise.all([0, 1, 2, 3].map((seats) => opening("graduated", seats)))).toEqual([
    undefined,
    1100,
    1200,
    1265,
  ]);
  expect(await Promise.all([0, 1, 2, 3].map((seats) => opening("volume", seats)))).toEqual([
    undefined,
    1100,
    1200,
    185,
  ]);
});

test("a change at once drops the one that was waiting, and nothing is asked after the end", async () => {
  const steps = [
    subscribe(basic),
    change("2026-04-05", [seat("mini", 100)], { when: "period-end" }),
    change("2026-04-21", pro),
    { at: "2026-05-01", operation: "cancel", when: "now" },
    change("2026-05-02", basic),
  ];
  expect(await nets(steps, "2026-07-01")).toEqual({ "2026-04-01": 9000, "2026-04-21": 2000, "2026-05-01": 0 });
});

const seats = (count) =>
  Array.from({ length: count }, (_, place) => change("2026-04-21", [seat("basic", 9000, place + 2)]));
const metered = [{ id: "api", unitAmount: 1, metered: true }];

test("as many changes in one minute as Stripe allows are all billed", async () => {
  expect(await nets([subscribe(basic), ...seats(9)], "2026-04-22")).toEqual({
    "2026-04-01": 9000,
    "2026-04-21": 27000,
  });
});

test.each([
  ["does not pause", [subscribe(basic), { at: "2026-04-05", operation: "pause" }]],
  ["whole months", [subscribe(basic, { interval: "week", discount: { percent: 10, periods: 2 } })]],
  ["10 invoices a minute", [subscribe(basic), ...seats(10)]],
  [
    "dates usage to the second",
    [
      subscribe(metered),
      { at: "2026-04-05", operation: "usage", item: "api", quantity: 1 },
      change("2026-04-05", basic),
    ],
  ],
  ["within 730 days", [subscribe(basic, { trialEndsAt: "2029-04-01" })]],
])("a life is skipped with the reason %j", async (reason, steps) => {
  expect(await nets(steps, "2026-05-01")).toEqual({ outcome: "unsupported", message: expect.stringContaining(reason) });
});

/** STRIPE_LIVES and STRIPE_SEED make it try more, or others. */
const [count, seed] = [Number(process.env.STRIPE_LIVES ?? 150), Number(process.env.STRIPE_SEED ?? 1)];

const linesByInstant = ({ invoices }) => {
  const totals = {};
  for (const { at, amounts } of invoices) {
    const [credit, charge] = totals[at] ?? [0, 0];
    totals[at] = [credit + amounts.credit, charge + amounts.charge];
  }
  return totals;
};

test.each([
  ["always_invoice", "now", []],
  ["create_prorations", "next", ["usage"]],
])(
  "on generated lives, the fake under %s and the preset bill the same",
  { timeout: 900_000 },
  async (prorationBehavior, prorationInvoice, more) => {
    const { ask } = await stripeAgent({ simulated: true, prorationBehavior });
    const policy = { ...presets.stripe.policy.subscription, prorationInvoice };
    const features = [...defaultFeatures, "addOns", "tiers", "trials", "intervalChanges", ...more];
    let answered = 0;
    for (let index = 0; index < count; index++) {
      const life = requestFor("subscription", caseAt({ features, lives: true }, seed, index));
      const observation = await ask(life);
      if (observation.outcome === "unsupported") continue;
      answered++;
      expect(linesByInstant(observation), JSON.stringify(life)).toEqual(linesByInstant(givenOver(policy, life)));
    }
    expect(answered / count).toBeGreaterThan(more.length > 0 ? 0.7 : 0.9);
  },
);
