import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { Fitting } from "../../src/policy/fitting.js";
import { predict } from "../../src/policy/match.js";
import { probePool } from "../../src/policy/probes.js";

const probes = probePool({ features: defaultFeatures }).slice(0, 200);
const samplesOf = (changes, off = () => 0) =>
  probes.map(({ terms }, index) => {
    const amounts = predict({ ...defaultPolicy, ...changes }, terms, "proration");
    return { terms, role: "proration", observed: { ...amounts, credit: amounts.credit + off(index) } };
  });
const fitted = (samples) => Fitting.of({ settlement: "balance" }, samples);

test.each([
  [{ effectiveDay: "unused", rounding: "down" }],
  [{ timeUnit: "second", creditBasis: "list" }],
  [{ divisor: "30/360", roundAt: "seat" }],
  [{ timeUnit: "hour" }],
])("%o is found again, with or without outliers", (policy) => {
  expect(fitted(samplesOf(policy)).best()[0]).toMatchObject(policy);
  expect(fitted(samplesOf(policy, (index) => (index % 20 === 7 ? 999 : 0))).best()[0]).toMatchObject(policy);
});

test("a dimension that made no difference stays open", () => {
  const [best] = fitted(samplesOf({ timeUnit: "second" })).best();
  expect([best.effectiveDay, best.tax]).toEqual([undefined, undefined]);
});

test("amounts that no policy gives fit none", () => {
  const samples = samplesOf({}, (index) => 1000 + index);
  expect(fitted(samples).fits(samples)).toBe(false);
});

test("adding a sample narrows a new fitting, and leaves the old one as it was", () => {
  const [first, ...rest] = samplesOf({ rounding: "up" });
  const before = fitted([first]);
  const families = structuredClone(before.best());
  expect(rest.reduce((fitting, sample) => fitting.with(sample), before).best()[0].rounding).toBe("up");
  expect([before.samples.length, before.best()]).toEqual([1, families]);
});
