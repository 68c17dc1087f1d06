import { expect, test } from "vitest";
import { createProgress } from "../../src/report/progress.js";
import { aReport } from "./a-report.js";

function watch(isTTY, shard) {
  const written = [];
  let clockMs = 0;
  const progress = createProgress({ isTTY, columns: 100, write: (text) => written.push(text) }, () => clockMs);
  const at = (ms, cases) => {
    clockMs = ms;
    progress.update({ run: { ...aReport().run, shard }, totals: { ...aReport().totals, cases, mismatched: 0 } });
  };
  return { written, at, progress };
}

test("a terminal gets one line, with the time left, that is erased at the end", () => {
  const { written, at, progress } = watch(true);
  at(0, 0);
  at(10, 5);
  at(1000, 250);
  at(1001, 1000);
  progress.clear();
  expect(written).toHaveLength(4);
  expect(written[1]).toContain("250 of 1,000 cases, about 3.0 s left");
  expect(written[2]).toContain("naming the causes");
  expect(written[3]).toBe("\r\u001b[K");
});

test("a log gets nothing from a short run, and a plain line now and then from a long one", () => {
  const { written, at, progress } = watch(false);
  at(0, 0);
  at(5000, 50);
  at(50_000, 500);
  progress.clear();
  expect(written).toEqual(["500 of 1,000 cases, about 50.0 s left\n"]);
});

test("a shard that is dealt more than an even share never counts past its total, and names no causes", () => {
  const { written, at } = watch(true, { index: 1, count: 2 });
  at(0, 0);
  at(1000, 512);
  expect(written[1]).toMatch(/ 512 of 512 cases/);
  expect(written[1]).not.toContain("causes");
});
