import { expect, test } from "vitest";
import { completeCase } from "../../../src/cases/case.js";
import { cellRows, computedMap } from "../../../src/report/html/finding/map-cells.js";
import { aFinding, anAgent } from "../a-report.js";

const cancel = (policy) => [anAgent("cancel", "cancellation", { policy })];
const fitted = cancel({ timeUnit: "day", effectiveDay: "unused", rounding: "undetermined" });
const computedPoints = (finding, agents) => computedMap(finding, agents)?.points;
const gapsIn = (points, cycleDays) => points.filter((point) => point.cycleDays === cycleDays).map(({ gap }) => gap);

test("crediting the day of the change is worth one day's price on every day", () => {
  expect(gapsIn(computedPoints(aFinding(), fitted), 30)).toEqual(Array(30).fill(300));
});

test("a 30-day divisor costs the customer in February, pays them in January, and changes nothing in April", () => {
  const finding = aFinding({ dimension: "divisor", answers: { cancel: "30", switch: "actual" } });
  const period = { start: "2026-01-01T00:00:00Z", end: "2026-02-01T00:00:00Z", interval: "month" };
  finding.example.case = completeCase({ ...finding.example.case, period, effectiveAt: "2026-01-21T00:00:00Z" });
  const points = computedPoints(finding, fitted);
  expect([28, 30, 31].map((cycleDays) => gapsIn(points, cycleDays)[0])).toEqual([-600, 0, 300]);
});

test("no map is worked out from a policy that doesn't give what the agent posted", () => {
  expect(computedPoints(aFinding(), cancel({ timeUnit: "second" }))).toBeUndefined();
  expect(computedPoints(aFinding(), cancel(null))).toBeUndefined();
});

test("every day of a year falls in exactly one cell", () => {
  const year = Array.from({ length: 366 }, (_, index) => ({ cycleDays: 366, day: index + 1, gap: index }));
  const row = cellRows(year).at(-1);
  expect(row.flatMap(({ gaps }) => gaps)).toEqual(year.map(({ gap }) => gap));
});

test("no map is worked out that would show no difference on the example", () => {
  const finding = aFinding({ dimension: "rounding", answers: { cancel: "half-even", switch: "half-up" } });
  expect(computedPoints(finding, fitted)).toBeUndefined();
});
