import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatInstant, parseInstant } from "../../src/billing/instant.js";
import { caseArbitrary } from "../../src/cases/arbitrary.js";
import { completeCase } from "../../src/cases/case.js";
import { defaultFeatures, features, featuresFor, featuresIn } from "../../src/cases/features/index.js";
import { caseAt, OPENING_CASES } from "../../src/cases/generate.js";
import { neighbours, simplifications } from "../../src/cases/simplify.js";

const sample = (settings, count = 3000, seed = 3) =>
  Array.from({ length: count }, (_, index) => caseAt(settings, seed, index));
const everything = { features };
const clock = (instant, timeZone) => new Date(instant).toLocaleString("sv-SE", { timeZone });
const localDate = (instant, timeZone) => Date.parse(clock(instant, timeZone).slice(0, 10)) / 86_400_000;

function expectWellFormed(subject) {
  const { period, effectiveAt, history } = subject;
  const times = [period.start, ...history.map(({ until }) => until), effectiveAt];
  expect(times).toEqual(times.toSorted());
  expect(effectiveAt < period.end).toBe(true);
  expect(completeCase(subject)).toEqual(subject);
  expect(subject.newPlan.interval).not.toBe(period.interval);
}

test("a case depends on the seed, the settings and its index alone", () => {
  expect(caseAt({ features: defaultFeatures }, 9, 777)).toEqual(sample({ features: defaultFeatures }, 800, 9)[777]);
  expect(caseAt(everything, 9, 777)).not.toEqual(caseAt(everything, 10, 777));
});

test("cases are well formed, and their ids are distinct", () => {
  const cases = sample(everything);
  for (const subject of cases) expectWellFormed(subject);
  expect(new Set(cases.map(({ id }) => id)).size).toBe(cases.length);
});

test("the derived days agree with the platform's calendar", () => {
  for (const { period, effectiveAt, customer, cycleDays, day } of sample(everything, 600)) {
    const [start, end, effective] = [period.start, period.end, effectiveAt].map((at) =>
      localDate(at, customer.timeZone),
    );
    expect([cycleDays, day]).toEqual([end - start, Math.min(end - start, effective - start + 1)]);
  }
});

test("instants are written and read as the platform does", () => {
  fc.assert(
    fc.property(fc.integer({ min: -(2 ** 30), max: 2 ** 33 }), (seconds) => {
      expect(formatInstant(seconds)).toBe(new Date(seconds * 1000).toISOString().replace(".000", ""));
      expect(parseInstant(formatInstant(seconds))).toBe(seconds);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("fractionalRates gives fractions to the percentages that other features bring", () => {
  const rates = (features) =>
    sample({ features }, 400).flatMap((one) => [one.discount?.percent ?? [], one.tax?.percent ?? []].flat());
  expect(rates(["discounts", "tax", "fractionalRates"])).toEqual(expect.arrayContaining([12.5, 8.875, 20]));
  expect(rates(["discounts", "tax"]).every(Number.isInteger)).toBe(true);
});

test.each(featuresFor(false).filter((feature) => feature !== "fractionalRates"))(
  "turning on %s varies that feature and no other",
  (feature) => {
    expect([...new Set(sample({ features: [feature] }, 400).flatMap(featuresIn))]).toEqual([feature]);
  },
);

test("without anchorTimes every period starts and ends at midnight, even where a midnight is skipped", () => {
  const cases = sample({ features: ["timeZones"] }, 6000).filter((c) => c.customer.timeZone === "America/Santiago");
  const times = cases.flatMap(({ period }) =>
    [period.start, period.end].map((at) => clock(at, "America/Santiago").slice(11)),
  );
  expect(new Set(times)).toEqual(new Set(["00:00:00"]));
});

test("a price list, currencies, zones and intervals narrow every case", () => {
  const lists = { prices: [900, 2900], currencies: ["EUR"], timeZones: ["Europe/Paris"], intervals: ["year"] };
  for (const subject of sample({ features: defaultFeatures, ...lists }, 400)) {
    const plans = [subject.plan, subject.newPlan, ...subject.history.map(({ plan }) => plan)];
    expect(plans.filter(({ id, unitAmount }) => id !== "free" && !lists.prices.includes(unitAmount))).toEqual([]);
    expect([subject.customer.currency, subject.customer.timeZone, subject.period.interval]).toEqual([
      "EUR",
      "Europe/Paris",
      "year",
    ]);
  }
});

test("about half of the new plans are free", () => {
  const free = sample({ features: defaultFeatures }).filter(({ newPlan }) => newPlan.unitAmount === 0).length / 3000;
  expect(free).toBeGreaterThan(0.45);
  expect(free).toBeLessThan(0.55);
});

describe("on every seed, the opening has", () => {
  const total = ({ plan }) => plan.unitAmount * plan.seats;
  const partsHalfEven = (c, left) => (total(c) * left) % (2 * c.cycleDays) === c.cycleDays / 2;
  test.each([
    ["a tie that half-even rounds down, with the day used", (c) => partsHalfEven(c, c.cycleDays - c.day)],
    ["such a tie with the day unused", (c) => partsHalfEven(c, c.cycleDays - c.day + 1)],
    ["the first second", (c) => c.effectiveAt === c.period.start],
    ["the last second", (c) => Date.parse(c.period.end) - Date.parse(c.effectiveAt) === 1000],
    ["a year of 366 days", (c) => c.cycleDays === 366],
    ["a period that starts on 29 February", (c) => c.period.start.includes("-02-29")],
    ["a week", (c) => c.cycleDays === 7],
    ["a clock change", (c) => (Date.parse(c.period.end) - Date.parse(c.period.start)) % 86_400_000 !== 0],
    ["a price past 2^31", (c) => total(c) >= 2 ** 31],
    ["a free plan", (c) => total(c) === 0],
    ["a currency with three decimals", (c) => c.currencyDecimals === 3],
    ["a change of seats alone", (c) => c.plan.id === c.newPlan.id && c.plan.seats !== c.newPlan.seats],
    [
      "the same plan held earlier with other seats",
      (c) => c.history.some(({ plan }) => plan.id === c.plan.id && plan.seats !== c.plan.seats),
    ],
    ["over ten earlier changes", (c) => c.history.length > 10],
    [
      "a discount that covers only the new plan",
      (c) => c.newPlan.unitAmount > 0 && c.discount?.amount > c.newPlan.unitAmount && c.discount.amount < total(c),
    ],
    ["a period that outlasts 32-bit time", (c) => Date.parse(c.period.end) > 2 ** 31 * 1000],
    [
      "a change in the hour that comes twice",
      (c) =>
        clock(c.effectiveAt, c.customer.timeZone) === clock(Date.parse(c.effectiveAt) - 3_600_000, c.customer.timeZone),
    ],
    [
      "a change on a day with no midnight",
      (c) =>
        c.customer.timeZone === "America/Santiago" &&
        clock(Date.parse(c.effectiveAt) - 3_600_000, "America/Santiago").includes(" 23:"),
    ],
  ])("%s", (_, holds) => {
    const seeds = [...Array(20).keys()];
    expect(seeds.filter((seed) => !sample({ features: defaultFeatures }, OPENING_CASES, seed).some(holds))).toEqual([]);
  });
});

test("simplifying a case, or stepping to a neighbour, keeps it well formed", () => {
  for (const subject of sample(everything, 120)) {
    const others = [
      ...simplifications.flatMap((simplify) => simplify(subject, everything)),
      ...neighbours(subject, everything),
    ];
    for (const other of others) expectWellFormed(other);
  }
});

test("in a fast-check suite, a failure shrinks to a case that can be checked by hand", () => {
  const { counterexample } = fc.check(
    fc.property(caseArbitrary(), (subject) => subject.plan.seats < 2),
    { seed: 4 },
  );
  expect(counterexample[0]).toMatchObject({
    customer: { currency: "USD", timeZone: "UTC" },
    plan: { unitAmount: 9000, seats: 2 },
    history: [],
    effectiveAt: "2026-04-20T00:00:00Z",
  });
});
