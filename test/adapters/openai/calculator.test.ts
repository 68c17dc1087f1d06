import { expect, test } from "vitest";
import { calculate } from "../../../src/adapters/openai/calculator.js";

test.each([
  ["999 * 5 / 30", "166.5"],
  ["9000 * (30 - 20) / 30", "3000"],
  ["1.005 * 100", "100.5"],
  ["10 / -3", "-3.333333333333"],
  ["-2 - -2", "0"],
  ["9007199254740993 * 10 + .5", "90071992547409930.5"],
])("%s is exactly %s", (expression, result) => {
  expect(calculate(expression)).toBe(result);
});

test.each(["1 / 0", "round(1.5)", "1,000", "(1", "", "2 ** 3", "(".repeat(5000)])(
  "%.12s is refused in words",
  (expression) => {
    expect(() => calculate(expression)).toThrow(/Unexpected|Division by zero|at most/);
  },
);
