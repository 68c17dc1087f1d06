import { describe, expect, test } from "vitest";
import { project } from "../support/run.js";

// The agents here do their own arithmetic, so that a fault in the model's edits can't cancel out.

const total = (plan) => plan.unitAmount * plan.seats;
const part = (amount, left, of) => Number((2n * BigInt(amount) * BigInt(left) + BigInt(of)) / (2n * BigInt(of)));
const partUp = (amount, left, of) => Number((BigInt(amount) * BigInt(left) + BigInt(of) - 1n) / BigInt(of));
function partEven(amount, left, of) {
  const near = part(amount, left, of);
  const isHalf = (2n * BigInt(amount) * BigInt(left)) % (2n * BigInt(of)) === BigInt(of);
  return isHalf ? near - (near % 2) : near;
}
const each = (line) => (r) => ({
  credit: line(total(r.plan), r.cycleDays - r.day, r.cycleDays, r),
  charge: line(total(r.newPlan), r.cycleDays - r.day, r.cycleDays, r),
});
const plain = each(part);
const edited = (change) => (request) => ({ ...plain(request), ...change(plain(request), request) });

async function namesFor(agent, features = ["seats"], settings = {}) {
  const both = { cancelWith: { role: "proration" }, cases: { features }, ...settings };
  const { findings } = await project(agent, plain, both).run({ cases: 600 });
  return findings.map(
    ({ asIf, dimension, answers, title, conditions, trigger }) =>
      (dimension && `${dimension}: ${answers.cancel}`) ??
      (asIf ? asIf + (conditions.length > 0 ? `, ${trigger}` : "") : title),
  );
}

describe("figures that are kept to some decimal places", () => {
  test("a share that is rounded up at ten places is named, and is no way of rounding halves", async () => {
    const worth = (price, days, of) => part(price, partUp(1e10, days, of), 1e10);
    const agent = ({ plan, newPlan, day, cycleDays }) => ({
      credit: total(plan) - worth(total(plan), day, cycleDays),
      charge: worth(total(newPlan), cycleDays - day, cycleDays),
    });
    expect(await namesFor(agent)).toEqual([
      "as if the share of the period were first rounded up to 10 decimal places, and the credit were the price less the time used",
    ]);
  });

  test("a daily rate that is cut at six places is not blamed on floating point", async () => {
    const agent = each((price, left, of) => part(Math.floor((price * 1e4) / of), left, 1e4));
    expect(await namesFor(agent)).toEqual(["as if the price of a day were first rounded down to 6 decimal places"]);
  });

  test("a price less the time used, with halves to even, is not blamed on floating point", async () => {
    const agent = (r) => ({
      ...each(partEven)(r),
      credit: total(r.plan) - partEven(total(r.plan), r.day, r.cycleDays),
    });
    expect(await namesFor(agent)).toEqual([
      "rounding: half-even",
      expect.stringContaining("the time used were rounded, and the rest of the price credited"),
    ]);
  });

  test("floating point is not taken for one of them", async () => {
    expect(await namesFor(each((price, left, of) => Math.round((price / of) * left)))).toEqual([
      "cancel loses a unit to floating-point arithmetic.",
    ]);
  });
});

describe("one rule is one finding", () => {
  // biome-ignore format: a table, one rule a line
  test.each([
    ["the charge is 10% more, and rounded up to a multiple of 50 minor units", ({ charge }) => ({ charge: Math.ceil(part(charge, 11, 10) / 50) * 50 })],
    ["the credit is 2.9% less, and 30 minor units less", ({ credit }) => ({ credit: Math.max(0, credit - part(credit, 29, 1000) - 30) })],
    ["the credit is 10% less, but by at most 2,500 minor units", ({ credit }) => ({ credit: credit - Math.min(2500, part(credit, 1, 10)) })],
    ["the credit is 10% less, only when the change falls after the first 7 days", ({ credit }, { day }) => day > 7 && { credit: part(credit, 9, 10) }],
    ["the credit is as if the whole period were left, only when the change falls in the first 12 days", (_, { day, plan }) => day <= 12 && { credit: total(plan) }],
  ])("%s", async (name, change) => {
    expect(await namesFor(edited(change))).toEqual([name]);
  });

  test("a rule that moves both lines, on the same cases, is one", async () => {
    const agent = edited(
      ({ credit, charge }, { period }) =>
        period.interval === "year" && { credit: part(credit, 9, 10), charge: part(charge, 6, 5) },
    );
    expect(await namesFor(agent)).toEqual([
      expect.stringMatching(/^(?=.*credit is 10% less)(?=.*charge is 20% more).*, only when the period is a year$/),
    ]);
  });

  test("two faults that have nothing to do with each other stay two", async () => {
    const agent = edited(({ credit, charge }) => ({ credit: part(credit, 9, 10), charge: part(charge, 6, 5) }));
    expect(await namesFor(agent)).toEqual(["the credit is 10% less", "the charge is 20% more"]);
  });
});

test("months of 30 days beside years of 365 are one question", async () => {
  const DAYS = { week: 7, month: 30, quarter: 90, year: 365 };
  const agent = each((price, left, _, { period }) =>
    part(price, Math.min(left, DAYS[period.interval]), DAYS[period.interval]),
  );
  expect(await namesFor(agent)).toEqual(["divisor: 30"]);
});

test("code that prices the whole period afresh after earlier changes is named", async () => {
  const agent = ({ plan, newPlan, history, day, cycleDays }) => {
    const fair =
      total(plan) - part(total(plan), cycleDays - day, cycleDays) + part(total(newPlan), cycleDays - day, cycleDays);
    return { net: fair - total(history[0]?.plan ?? plan) };
  };
  expect(await namesFor(agent, ["history"])).toEqual([
    "as if the current plan had been held since the period began, and the price of the plan that it began with were taken off",
  ]);
});

test("where the net alone is compared, a credit above the price that the charge makes up for passes", async () => {
  const padded = edited(({ credit, charge }, { plan }) => ({
    credit: credit + total(plan) + 1,
    charge: charge + total(plan) + 1,
  }));
  expect(await namesFor(padded, [], { compare: "net" })).toEqual([]);
  const tooMuch = edited(({ credit }, { plan }) => ({ credit: credit + total(plan) + 1 }));
  const { findings } = await project(tooMuch, plain, { cancelWith: { role: "proration" }, compare: "net" }).run();
  expect(findings.map(({ property }) => property)).toContain("credit-ceiling");
});
