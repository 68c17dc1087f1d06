import { describe, expect, test } from "vitest";
import { effortFor } from "../../src/diagnosis/effort.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { following, project, summary } from "../support/run.js";

// The agents here do their own arithmetic, so that a fault in the model's edits can't cancel out.

const DAY = 86_400;
const secondsAt = (instant) => Date.parse(instant) / 1000;
const total = (plan) => (plan ? plan.unitAmount * plan.seats : 0);
const part = (amount, left, of) => Number((2n * BigInt(amount) * BigInt(left) + BigInt(of)) / (2n * BigInt(of)));
const linesFor = ({ plan, newPlan }, left, of) => ({
  credit: part(total(plan), left, of),
  charge: part(total(newPlan), left, of),
});
const byDay = (request) => linesFor(request, request.cycleDays - request.day, request.cycleDays);
const bySecond = (request, short = 0) => {
  const end = secondsAt(request.period.end) - short;
  return linesFor(request, end - secondsAt(request.effectiveAt), end - secondsAt(request.period.start));
};
const edited = (change) => (request) => ({ ...byDay(request), ...change(byDay(request), request) });
const ledgerOf = ({ credit, charge }) => [
  { account: "unused_time_credit", debit: credit },
  { account: "deferred_revenue", credit: charge },
  { account: "cash", debit: Math.max(0, charge - credit) },
  { account: "customer_balance", credit: Math.max(0, credit - charge) },
];

const PRICES = [900, 999, 2900, 4900, 9900, 19_900];
const twoChanges = { cancelWith: { role: "proration" } };
const only = (...features) => ({ cases: { features } });
const named = ({ findings }) => findings.map(({ agent, asIf, dimension }) => dimension ?? `${agent}: ${asIf}`);

describe("what an agent does", () => {
  test.each([
    ["with no ruling", undefined],
    ["under a ruling that halves go up", { rounding: "half-up" }],
  ])("a period that ends at 23:59:59 is one second short, and no way of rounding, %s", async (_, policy) => {
    const settings = { ...twoChanges, cases: { features: [], prices: PRICES }, policy };
    const report = await project(
      (request) => bySecond(request, 1),
      (request) => bySecond(request),
      settings,
    ).run({ cases: 1000 });
    expect(named(report)).toEqual(["cancel: as if the period ended one second earlier"]);
    expect(report.findings[0].kind).toBe("unexplained");
  });

  test("refunds taken off before prorating are one finding, beside the question on a rounded share", async () => {
    const refundsFirst = ({ plan, priorCredit = 0, day, cycleDays }) => ({
      credit: part(Math.max(0, total(plan) - priorCredit), part(1e5, cycleDays - day, cycleDays), 1e5),
    });
    const settings = { switchWith: { role: "cancellation" }, ...only("priorCredits") };
    const report = await project(refundsFirst, following(), settings).run({ cases: 1000 });
    expect(named(report)).toEqual([
      "roundAt",
      "cancel: the credit is as if earlier credit notes came off the price before prorating",
    ]);
    expect(report.findings[1].example.case.priorCredit).toBeGreaterThan(0);
  });

  test("a charge of 5.00 where the peer has none is money at stake, and no matter of accounts", async () => {
    const fee = ({ charge }, { history, newPlan }) => ({ charge: history.length && !total(newPlan) ? 500 : charge });
    const settings = { ...twoChanges, cases: { features: ["history"], prices: PRICES } };
    const [withFee, without] = [edited(fee), byDay].map((agent) => (request) => ledgerOf(agent(request)));
    const report = await project(withFee, without, settings).run();
    expect(named(report)).toEqual(["cancel: the charge is 500 minor units more"]);
    const [{ conditions, stake, cases }] = report.findings;
    expect(conditions).toContainEqual({ name: "toFree" });
    expect(Object.values(stake[0])).toContain(500 * cases);
  });

  const flipped = (request) => {
    const offsetAt = (instant) => {
      const clock = new Date(instant).toLocaleString("sv", { timeZone: request.customer.timeZone });
      return secondsAt(`${clock.replace(" ", "T")}Z`) - secondsAt(instant);
    };
    const dayOf = (instant) => Math.floor((secondsAt(instant) - offsetAt(instant)) / DAY);
    const [start, end, at] = [request.period.start, request.period.end, request.effectiveAt].map(dayOf);
    return linesFor(request, Math.max(0, end - at - 1), end - start);
  };
  const weekEarly = (request) => linesFor(request, request.cycleDays - Math.max(1, request.day - 7), request.cycleDays);

  test.each([
    ["the charge is 10% more", edited(({ charge }) => ({ charge: part(charge, 11, 10) }))],
    ["the charge is 30% less", edited(({ charge }) => ({ charge: Math.floor(charge * 0.7) }))],
    ["as if the change came 7 days earlier", weekEarly],
    ["as if the customer's offset from UTC had the opposite sign", flipped],
  ])("%s", async (asIf, agent) => {
    const report = await project(agent, byDay, { ...twoChanges, ...only("seats", "timeZones") }).run();
    expect(named(report)).toEqual([`cancel: ${asIf}`]);
  });

  test("an edit that is always made is not said to need what its cases happen to share", async () => {
    const capped = edited(({ credit }) => ({ credit: Math.min(credit, 50_000) }));
    const { findings } = await project(capped, byDay, only("seats")).run();
    expect(findings).toMatchObject([
      { asIf: "the credit is capped at 50,000 minor units", trigger: "wherever that makes a difference" },
    ]);
  });

  test("a constant is named before a quantity that gives the same answers", async () => {
    const inYen = edited(({ charge }, { currencyDecimals }) => ({ charge: currencyDecimals ? charge : 100 * charge }));
    const report = await project(inYen, byDay, { ...twoChanges, ...only("currencies") }).run();
    expect(named(report)).toEqual(["cancel: the charge is 100 times as much"]);
  });

  test("one edit of each line keeps its own trigger", async () => {
    const volume = (amount, plan) => (plan.seats >= 10 ? part(amount, 9, 10) : amount);
    const agent = edited(({ credit, charge }, { plan, newPlan }) => ({
      credit: volume(credit, plan),
      charge: volume(charge, newPlan),
    }));
    const { findings } = await project(agent, byDay, { ...twoChanges, ...only("seats") }).run({ cases: 1000 });
    expect(findings.map(({ asIf, trigger }) => `${asIf}, ${trigger}`).sort()).toEqual([
      "the charge is 10% less, only when the new plan has at least 10 seats",
      "the credit is 10% less, only when the plan has at least 10 seats",
    ]);
  });

  test("a markup is named beside a fixed fee", async () => {
    const card = edited(({ charge }) => ({ charge: charge && charge + part(charge, 29, 1000) + 30 }));
    const report = await project(card, byDay, { ...twoChanges, ...only("seats") }).run();
    expect(named(report)).toEqual(["cancel: the charge is 2.9% more, and 30 minor units more"]);
  });

  test("a floor on the net is named, though an unknown rule strikes most of the cases", async () => {
    const net = (request) => {
      const { credit, charge } = byDay(request);
      const isStruck = request.discount || request.history.length > 0;
      return { net: Math.max(0, charge - credit) + (isStruck ? 1000 + ((request.day * charge) % 971) : 0) };
    };
    const settings = { ...twoChanges, ...only("seats", "discounts", "history") };
    const report = await project(net, following(), settings).run({ cases: 600 });
    expect(report.findings.flatMap(({ asIf, dimension }) => asIf ?? dimension ?? [])).toEqual(["excessCredit"]);
  });

  test("tax taken out before rounding is an answer to the question on tax", async () => {
    const outFirst = ({ plan, newPlan, tax, day, cycleDays }) => {
      const withTax = 1e6 + (tax?.inclusive ? Math.round(tax.percent * 1e4) : 0);
      return linesFor({ plan, newPlan }, (cycleDays - day) * 1e6, cycleDays * withTax);
    };
    const report = await project(outFirst, byDay, { ...twoChanges, ...only("tax") }).run();
    expect(report.findings).toMatchObject([{ dimension: "tax", answers: { cancel: "out-first", switch: "none" } }]);
  });

  test("a credit above the price is one finding", async () => {
    const forAllSeats = edited(({ credit }, { plan }) => ({ credit: credit * plan.seats }));
    const { findings } = await project(forAllSeats, byDay, only("seats")).run();
    expect(findings).toMatchObject([
      { kind: "violation", property: "credit-ceiling", asIf: "the credit is multiplied by the number of seats" },
    ]);
  });

  test("an example names the finding of an edit that also moves its amounts", async () => {
    const dayMore = (request) => linesFor(request, request.cycleDays - request.day + 1, request.cycleDays);
    const withFee = (request) => {
      const { credit, charge } = dayMore(request);
      return { credit, charge: charge && part(charge, 11, 10) };
    };
    const { findings } = await project(withFee, byDay, { ...twoChanges, ...only() }).run();
    const [question, edit] = findings;
    expect([question.dimension, edit.asIf]).toEqual(["effectiveDay", "the charge is 10% more"]);
    expect(edit.example.apart.others).toEqual([{ id: question.id, title: question.title }]);
  });

  test("a paid agent's edit is named within the limits for paid agents", async () => {
    const markup = edited(({ charge }) => ({ charge: part(charge, 11, 10) }));
    const settings = { cancelWith: { role: "proration", paid: true }, ...only("seats") };
    const report = await project(markup, byDay, settings).run({ cases: 100 });
    const { policyProbes, editAttempts, editTests, dearTests, rivalTests } = effortFor([{ paid: true }]);
    expect(named(report)).toEqual(["cancel: the charge is 10% more"]);
    expect(report.extraCalls.probes).toBeLessThanOrEqual(
      2 * policyProbes + editAttempts * (editTests + dearTests + rivalTests),
    );
  });
});

describe("no edit is named", () => {
  test.each([
    { timeUnit: "second", rounding: "half-down" },
    { timeUnit: "24-hours", roundAt: "daily-rate" },
    { divisor: "30-less-used", roundTo: "major" },
    { creditBasis: "list", roundAt: "fraction", fractionDigits: "2" },
  ])("for an agent that follows %o", async (policy) => {
    const { findings } = await project(following(policy), following(), twoChanges).run();
    expect([findings[0].kind, ...findings.filter(({ subject }) => subject)]).toEqual(["question"]);
  });

  const hashOf = (text) => [...text].reduce((hash, sign) => (hash * 31 + sign.charCodeAt(0)) % 1_000_003, 7);
  let calls = 0;
  test.each([
    ["is off by another amount on each case", ({ credit }, { id }) => credit + (hashOf(id) % 97)],
    [
      "is off on a fifth of its cases",
      ({ credit }, { id }) => (hashOf(id) % 5 ? credit : part(credit, hashOf(id) % 89, 100)),
    ],
    ["drops a tenth on every third call", ({ credit }) => (++calls % 3 ? credit : part(credit, 9, 10))],
  ])("for an agent that %s", async (_, creditOf) => {
    const noisy = edited((lines, request) => ({ credit: creditOf(lines, request) }));
    const { verdict, findings } = await project(noisy, byDay, only("seats")).run();
    expect([verdict, findings.flatMap(({ asIf }) => asIf ?? [])]).toEqual(["fail", []]);
  });
});

test.each([8, 9, 10])(
  "a charge that is off by a random unit or two raises no question on rounding, on seed %i",
  async (seed) => {
    const noise = ({ id }) => (Number.parseInt(id.slice(2, 10), 16) % 5) - 2;
    const noisy = edited(({ charge }, request) => ({ charge: charge && Math.max(0, charge + noise(request)) }));
    const { verdict, findings } = await project(byDay, noisy, twoChanges).run({ seed });
    expect([verdict, findings.flatMap(({ dimension }) => dimension ?? [])]).toEqual(["fail", []]);
  },
);

test("a rare answer is left undetermined where a usual one gives the answers that it misses", async () => {
  const [list, current] = [{ creditBasis: "list", chargeBasis: "like-credit" }, { creditBasis: "current" }].map(
    following,
  );
  const agent = (request) => (request.day % 4 === 3 ? list : current)(request);
  const settings = { ...twoChanges, ...only("discounts", "priceEdits") };
  const { findings } = await project(agent, following(), settings).run({ cases: 1000 });
  expect(findings.flatMap(({ answers }) => answers?.cancel ?? [])).toEqual(["undetermined"]);
  expect(findings.flatMap(({ candidates }) => candidates?.cancel ?? [])).toEqual(["current"]);
  expect(findings.map(({ kind }) => kind)).toContain("unexplained");
});

test("a trigger lists the currencies that a shared table lacks, and no others", async () => {
  const coarse = ({ plan, newPlan, customer, cycleDays, day }) => {
    const step = ["BHD", "TND"].includes(customer.currency) ? 10 : 1;
    const [credit, charge] = [plan, newPlan].map((one) => step * part(total(one), cycleDays - day, cycleDays * step));
    return { credit, charge };
  };
  const { findings } = await project(coarse, coarse, {
    cases: { features: ["currencies"], prices: [900, 2900, 9900] },
  }).run({ cases: 1000 });
  expect(findings).toMatchObject([
    { kind: "shared", trigger: "only when the currency is BHD or TND", isUnfailing: true },
  ]);
});

test("gross netting is not broken where the credit's tax leaves nothing to collect", async () => {
  const gross = following({ netting: "gross" });
  const policy = { ...defaultPolicy, netting: "gross" };
  const report = await project(gross, gross, { ...only("tax", "threshold", "seats"), policy }).run({ cases: 1000 });
  expect([report.verdict, summary(report)]).toEqual(["pass", []]);
});

test("an agent that gives the whole price back is asked nothing about how it counts time", async () => {
  const settings = { switchWith: { role: "cancellation" }, compare: "net" };
  const whole = ({ plan }) => ({ credit: total(plan) });
  const report = await project(whole, following({ timeUnit: "second" }), settings).run({ cases: 200 });
  expect(named(report)).toEqual([expect.stringContaining("list price")]);
});
