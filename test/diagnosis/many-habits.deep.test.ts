import { describe, expect, test } from "vitest";
import { completeCase } from "../../src/cases/case.js";
import { firstReaching } from "../../src/diagnosis/as-if/first-reaching.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { amountsUnder } from "../../src/policy/model.js";
import { linesOf, project } from "../support/run.js";

// Agents that no one edit explains. They do their own arithmetic.

const total = (plan) => plan.unitAmount * plan.seats;
const part = (amount, left, of) =>
  Math.sign(amount) * Number((2n * BigInt(Math.abs(amount)) * BigInt(left) + BigInt(of)) / (2n * BigInt(of)));
const daysLeft = ({ cycleDays, day }) => cycleDays - day;
const lines = (priced) => (request) => ({
  credit: priced(request.plan, request),
  charge: priced(request.newPlan, request),
});

const beside = (agent, features, more = {}) =>
  project(agent, linesOf(), { cancelWith: { role: "proration" }, cases: { features, ...more } });

async function namesOf(...setUp) {
  const { findings } = await beside(...setUp).run();
  return findings
    .filter(({ property }) => property !== "credit-ceiling")
    .map(({ dimension, answers, asIf }) => (dimension ? `${dimension}: ${answers.cancel}` : (asIf ?? "unnamed")))
    .sort();
}

test("a share that is cut short is named beside the rounding of each seat", async () => {
  const agent = lines(({ unitAmount, seats }, request) => {
    const share = Math.floor((10_000 * daysLeft(request)) / request.cycleDays);
    return seats * part(unitAmount, share, 10_000);
  });
  expect(await namesOf(agent, ["seats"])).toEqual([
    "as if the share of the period were first rounded down to 4 decimal places",
    "roundAt: seat",
  ]);
});

test("a net that ignores the seats of both plans is named", async () => {
  const agent = ({ plan, newPlan, ...request }) => {
    const rest = ({ unitAmount }) => part(unitAmount, daysLeft(request), request.cycleDays);
    return { net: rest(newPlan) - rest(plan) };
  };
  expect(await namesOf(agent, ["seats"])).toEqual(["as if there were one seat"]);
});

test("a discount that is rounded as a line of its own is named", async () => {
  const agent = lines((plan, { discount = { amount: 0 }, ...request }) => {
    const rest = (hundredths) => part(hundredths, daysLeft(request), 100 * request.cycleDays);
    const off = discount.percent ? total(plan) * discount.percent : 100 * Math.min(total(plan), discount.amount);
    return rest(100 * total(plan)) - rest(off);
  });
  expect(await namesOf(agent, ["discounts"])).toEqual([
    "as if the discount were prorated and rounded by itself, and taken off the rounded list amount",
  ]);
});

const withLastSecond = lines((plan, { period, effectiveAt }) => {
  const [start, end, at] = [period.start, period.end, effectiveAt].map((text) => Date.parse(text) / 1000);
  return part(total(plan), end - at + 1, end - start);
});

test("counting the last second too is one rule, even at the period's first", async () => {
  expect(await namesOf(withLastSecond, ["seats"])).toEqual([
    "as if one more second were left, as when both ends of the time are counted",
    "timeUnit: second",
  ]);
});

test("an edit that leaves no exact halves raises nothing about how a peer rounds them", async () => {
  const peer = linesOf({ timeUnit: "second", rounding: "half-floor" });
  const { findings } = await project(withLastSecond, peer, {
    cancelWith: { role: "proration" },
    cases: { features: [] },
  }).run();
  expect(findings.filter(({ kind }) => kind !== "violation").map(({ asIf }) => asIf)).toEqual([
    expect.stringContaining("one more second were left"),
  ]);
});

test("an answer that only a free plan shows is asked beside an edit", async () => {
  const agent = (request) => {
    const { credit, charge } = linesOf()(request);
    const due = total(request.plan) === 0 ? total(request.newPlan) : charge;
    return { credit: Math.max(0, credit - 500), charge: due };
  };
  expect(await namesOf(agent, ["seats"])).toEqual(["newPeriod: from-free", "the credit is 500 minor units less"]);
});

test.each([
  [
    "as if the plan's price were capped at 16,777,215 minor units",
    lines((plan, request) => part(Math.min(2 ** 24 - 1, total(plan)), daysLeft(request), request.cycleDays)),
  ],
  [
    "the net is waived when less than 500 minor units would be due",
    (request) => {
      const { credit, charge } = linesOf()(request);
      return { net: charge > credit && charge - credit < 500 ? 0 : charge - credit };
    },
  ],
  [
    "the credit is 50% less",
    (request) => ({
      ...linesOf()(request),
      credit: part(total(request.plan), daysLeft(request), 2 * request.cycleDays),
    }),
  ],
])("one rule is said once, and plainly: %s", async (name, agent) => {
  const { findings } = await beside(agent, ["seats"]).run({ cases: 1000 });
  expect(findings.map(({ asIf }) => asIf)).toEqual([name]);
});

test("a credit that a net leaves out is called nothing, and not one seat fewer than one", async () => {
  const agent = (request) => {
    const { credit, charge } = linesOf()(request);
    return { net: charge - (request.period.interval === "quarter" ? 0 : credit) };
  };
  expect(await namesOf(agent, ["priorCredits"])).toEqual(["the credit is nothing"]);
});

test("amounts show a fixed rate of included tax", async () => {
  const agent = ({ tax, ...request }) => linesOf()({ ...request, tax: tax && { ...tax, percent: 19 } });
  expect(await namesOf(agent, ["tax"])).toEqual(["as if the tax rate were 19%"]);
});

test("floating point is not blamed where no policy is left to slip from", async () => {
  const inInstalments = lines((plan, { cycleDays, day }) => {
    const each = Math.floor(total(plan) / cycleDays);
    return each * (cycleDays - day) + Math.max(0, (total(plan) % cycleDays) - day);
  });
  const { findings } = await beside(inInstalments, ["seats"]).run({ cases: 1000, seed: 4711 });
  expect(findings.map(({ kind }) => kind)).toEqual(["unexplained"]);
});

test("a daily rate of the difference between the plans is both of those", async () => {
  const agent = (request) => ({
    net: part(total(request.newPlan) - total(request.plan), 1, request.cycleDays) * daysLeft(request),
  });
  expect(await namesOf(agent, [])).toEqual([
    "as if only the difference between the plans were prorated, with every rounding made on that",
    "roundAt: daily-rate",
  ]);
});

test("another interval's daily rate is named with its table of days and its ceiling", async () => {
  const listed = { month: 30, quarter: 91, year: 365 };
  const agent = lines((plan, request) => {
    const days = listed[plan.interval] ?? request.cycleDays;
    return part(total(plan), Math.min(days, daysLeft(request)), days);
  });
  expect(await namesOf(agent, ["intervalChanges"], { intervals: Object.keys(listed) })).toEqual([
    "intervalChange: daily-rate",
    expect.stringMatching(/^the charge is as if .*a quarter had 91 days, and a year had 365 days$/),
    expect.stringMatching(/capped at the plan's list price$/),
  ]);
});

test("rare answers are found behind a month of an unknown length and a floor", async () => {
  const agent = (request) => {
    const [old, next] = [total(request.plan), total(request.newPlan)];
    return { net: next < old ? 0 : Math.max(0, next - part(old, 100 * daysLeft(request), 3044)) };
  };
  expect(await namesOf(agent, [], { intervals: ["month"] })).toEqual([
    "as if the period were 30.44 days long, with as many days left",
    "newPeriod: always",
    "timing: upgrades-now",
  ]);
});

test("two rules on the cases with a discount are named, with a third on every case", async () => {
  const agent = (request) => {
    const { plan, newPlan, discount = { amount: 0 }, cycleDays } = request;
    const share = Math.floor((1000 * daysLeft(request)) / cycleDays);
    const credit = plan.seats * part(Math.max(0, plan.unitAmount - (discount.amount ?? 0)), share, 1000);
    const due = newPlan.seats * part(newPlan.unitAmount, share, 1000) - credit;
    if (discount.percent !== undefined) return { error: { kind: "unsupported", message: "Fixed sums only." } };
    return { net: due > 0 ? Math.max(0, due - discount.amount) : due };
  };
  expect(await namesOf(agent, ["seats", "discounts"])).toEqual([
    "as if the discount came off the amount due, if any, in place of the new plan's price",
    "as if the share of the period were first rounded down to 3 decimal places",
    "roundAt: seat",
    "the credit is as if a fixed discount came off each seat",
  ]);
});

test("a downgrade that is judged by the price of a seat has that for its trigger", async () => {
  const agent = (request) =>
    request.newPlan.unitAmount < request.plan.unitAmount ? { credit: 0, charge: 0 } : linesOf()(request);
  const { findings } = await beside(agent, ["seats"]).run();
  expect(findings.map(({ trigger }) => trigger)).toEqual(["only when a seat of the new plan costs less"]);
});

describe("on day 20 of 30, from 3 seats at 10.01 to 7 at 9.02", () => {
  const request = {
    operation: "change",
    ...completeCase({
      id: "c_1",
      customer: { id: "cus_1", currency: "USD", timeZone: "UTC" },
      period: { start: "2026-04-01T00:00:00Z", end: "2026-05-01T00:00:00Z", interval: "month" },
      plan: { id: "basic", unitAmount: 1001, seats: 3 },
      newPlan: { id: "team", unitAmount: 902, seats: 7 },
      history: [],
      effectiveAt: "2026-04-20T00:00:00Z",
    }),
  };
  const share = { rounds: "share", places: 2 };
  const off = { discount: { percent: 10 } };

  // biome-ignore format: a table, one row a line
  test.each([
    ["a share of 0.33 on each line", {}, [share], {}, 2084 - 991],
    ["then for each seat", { roundAt: "seat" }, [share], {}, 7 * 298 - 3 * 330],
    ["then on the net", { roundAt: "net", rounding: "down" }, [{ ...share, rounding: "half-up" }], {}, 1092],
    ["a cheaper seat that waits", { timing: "upgrades-now" }, [{ variant: "cheaper-by-seat" }], {}, 0],
    ["10% off the 1,104 that are due", { creditBasis: "list" }, [{ variant: "discount-off-due" }], off, 994],
    ["the same, rounded down", { creditBasis: "list" }, [{ variant: "discount-off-due", rounding: "down" }], off, 993],
  ])("%s", (_, answers, edits, fields, net) => {
    const { credit, charge } = amountsUnder({ ...defaultPolicy, ...answers }, { ...request, ...fields }, edits);
    expect(charge - credit).toBe(net);
  });
});

test.each([
  ["a line", (at) => Math.round(at / 7)],
  ["a line with a ceiling", (at) => Math.min(40, 3 * at)],
  ["a curve", (at) => -Math.round(5000 / (at + 1))],
])("the first number at which %s reaches a goal is the one that counting finds", (_, rising) => {
  const values = Array.from({ length: 501 }, (_, at) => rising(at));
  const ends = { least: 0, most: 500, lowest: values[0], highest: values[500] };
  for (const goal of [-6000, -2500, -33, -10, 0, 1, 39, 40, 41, 71, 72]) {
    const first = values.findIndex((value) => value >= goal);
    expect(firstReaching(rising, goal, ends, 123)).toBe(first < 0 ? 501 : first);
  }
});
