import { expect, test } from "vitest";
import { faultKinds } from "../../src/world/fault-kinds.js";
import { describeSchedule, scheduleAt, simplerSchedules } from "../../src/world/schedule.js";

const schedules = (seed, count) => Array.from({ length: count }, (_, index) => scheduleAt(seed, index));

test("a schedule depends on the seed and the index alone", () => {
  expect(schedules(7, 300)[250]).toEqual(scheduleAt(7, 250));
  expect(schedules(8, 300)).not.toEqual(schedules(7, 300));
});

test("every kind of fault comes up within 150 schedules, and never more than two at once", () => {
  const kinds = schedules(1, 150).flatMap(({ faults }) => faults.map(({ kind }) => kind));
  expect(new Set(kinds)).toEqual(new Set(faultKinds));
  expect(Math.max(...schedules(1, 2000).map(({ faults }) => faults.length))).toBe(2);
});

test("simpler schedules drop a fault before they move one, and run out", () => {
  const [crash, wait] = [{ kind: "crash", mode: "after", at: 2 }, { kind: "long-wait" }];
  const simpler = simplerSchedules({ faults: [crash, wait] }).map(({ faults }) => faults);
  expect(simpler).toEqual([[], [wait], [crash], [{ ...crash, at: 1 }, wait]]);

  const depth = (schedule) => (schedule ? 1 + depth(simplerSchedules(schedule).at(-1)) : 0);
  expect(Math.max(...schedules(1, 1000).map(depth))).toBeLessThan(120);
});

test("each fault is described in a sentence", () => {
  expect(describeSchedule(scheduleAt(1, 0))).toEqual(["Processor call 1 commits, then times out."]);
  for (const text of schedules(1, 1000).flatMap(describeSchedule)) expect(text).toMatch(/^(?!.*undefined)[A-Z].+\.$/);
});
