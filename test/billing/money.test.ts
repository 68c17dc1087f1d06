import fc from "fast-check";
import { expect, test } from "vitest";
import { currencyDecimals, formatMoney, fromDecimal, toDecimal } from "../../src/billing/money.js";
import { scale } from "../../src/billing/rounding.js";

test.each([
  ["half-up", [167, 168, 166, -167]],
  ["half-even", [166, 168, 166, -166]],
  ["half-down", [166, 167, 166, -166]],
  ["down", [166, 167, 166, -166]],
  ["up", [167, 168, 167, -167]],
])("%s rounds 166.5, 167.5, 166.33 and -166.5 to %j", (rounding, expected) => {
  expect([999, 1005, 998, -999].map((amount) => scale(amount, 5, 30, rounding))).toEqual(expected);
});

test("scaling stays exact where the product is past what a double holds", () => {
  const whole = (max) => fc.integer({ min: 1, max });
  fc.assert(
    fc.property(whole(2 ** 40), whole(2 ** 25), whole(2 ** 25), (amount, left, more) => {
      const exact = (BigInt(amount) * BigInt(left)) / BigInt(left + more);
      expect(BigInt(scale(amount, left, left + more, "down"))).toBe(exact);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a decimal string and its minor units convert both ways without loss", () => {
  fc.assert(
    fc.property(fc.integer({ min: -(2 ** 50), max: 2 ** 50 }), fc.constantFrom(0, 2, 3), (amount, decimals) => {
      expect(fromDecimal(toDecimal(amount, decimals), decimals)).toBe(amount);
    }),
    { seed: 1 },
  );
  expect(fromDecimal("8.20", 2)).toBe(820);
  expect(fromDecimal("8,20", 2)).toBeNaN();
});

test("amounts are shown with the currency's own decimals", () => {
  expect(["USD", "JPY", "KWD"].map((code) => formatMoney(2999, code))).toEqual(["$29.99", "¥2,999", "KWD 2.999"]);
  expect(currencyDecimals("HUF")).toBe(2);
});
