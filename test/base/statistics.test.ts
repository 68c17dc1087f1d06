import { expect, test } from "vitest";
import { cleanRerunsNeeded, failureRateMax, fisher, holm, mcnemar, passK, wilson } from "../../src/base/statistics.js";

test("pass^k draws without replacement: 7 of 8 gives one half for k = 4", () => {
  expect(passK(7, 8, 4)).toBeCloseTo(0.5, 12);
  expect(passK(2, 8, 4)).toBe(0);
  expect(passK(8, 8, 8)).toBe(1);
});

test("200 of 200 has the Wilson interval [0.9812, 1]", () => {
  expect(wilson(200, 200)).toEqual([expect.closeTo(0.9812, 4), 1]);
  expect(wilson(0, 200)).toEqual([0, expect.closeTo(0.0188, 4)]);
  expect(wilson(81, 263)).toEqual([expect.closeTo(0.2553, 4), expect.closeTo(0.3662, 4)]);
});

test("10 discordant cases against 2 gives p = 0.0386, and a tie gives 1", () => {
  expect(mcnemar(10, 2)).toBeCloseTo(0.0386, 4);
  expect(mcnemar(2, 10)).toBeCloseTo(0.0386, 4);
  expect(mcnemar(0, 0)).toBe(1);
  expect(mcnemar(5000, 5000)).toBe(1);
  expect(mcnemar(5100, 4900)).toBeCloseTo(0.0466, 3);
});

test("no failure in 300 cases bounds the rate by 0.99%", () => {
  expect(failureRateMax(300)).toBeCloseTo(0.0099, 4);
});

test("a flake of one in five takes 14 clean reruns to be called fixed, and a sure failure takes one", () => {
  expect(cleanRerunsNeeded(0.2)).toBe(14);
  expect(cleanRerunsNeeded(1)).toBe(1);
});

test("Holm's correction keeps the order and never lets a larger p overtake a smaller", () => {
  expect(holm([0.04, 0.01, 0.03])).toEqual([0.06, 0.03, 0.06]);
});

test("Fisher's test gives the tea-tasting figure, and that of a lopsided table", () => {
  expect(fisher(3, 4, 1, 4)).toBeCloseTo(0.4857, 4);
  expect(fisher(1, 10, 11, 14)).toBeCloseTo(0.00276, 5);
});
