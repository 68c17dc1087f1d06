import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { triggerText } from "../../src/checks/conditions.js";
import { dated } from "../../src/checks/dated-case.js";
import { findTriggers } from "../../src/diagnosis/triggers/suspects.js";

const cases = Array.from({ length: 600 }, (_, index) => dated(caseAt({ features: defaultFeatures }, 3, index)));

// biome-ignore format: a table, one row a line
test.each([
  ["one condition", (c) => c.period.interval === "week", ["the period is a week"]],
  ["a bound", (c) => c.plan.seats >= 10, ["the plan has at least 10 seats"]],
  ["two conditions at once", (c) => c.discount && c.history.length > 0, ["there is a discount and the plan changed earlier in the period"]],
  ["two bugs with nothing in common", (c) => c.currencyDecimals === 3 || c.period.interval === "week", ["the currency has 3 decimal places", "the period is a week"]],
  ["nothing, where there is no pattern", (c) => c.id.endsWith("a"), []],
  ["nothing, from two cases", (c) => c === cases[70].case || c === cases[90].case, []],
])("finds %s", (_, fails, expected) => {
  const failing = cases.filter((one) => fails(one.case));
  const passing = cases.filter((one) => !fails(one.case));
  const found = findTriggers(failing, passing, failing.length / cases.length);
  expect(found.map(triggerText).sort()).toEqual(expected.map((text) => `only when ${text}`));
});
