import { expect, test } from "vitest";
import { cancelRun } from "../../src/runs/ownership.js";
import { checkSchedules, scheduleStates } from "../../src/server/schedules.js";
import { openJobs } from "../../src/store/jobs.js";
import { openProject } from "../support/service.js";
import { aNight, withNight } from "./night.js";

test("a schedule runs at its time in its zone, never beside its last run, and once after downtime", async () => {
  const { at, store, services } = await aNight();
  expect(await at("2027-07-01T00:00:00Z")).toEqual([]);
  expect(await at("2027-07-01T00:29:59Z")).toEqual([]);
  const [first] = await at("2027-07-01T00:30:00Z");
  expect(openJobs(store)).toMatchObject([{ lane: "sweep" }]);
  expect(await at("2027-07-02T00:31:00Z")).toEqual([first]);

  cancelRun(store, first);
  const [catchUp] = await at("2027-07-09T12:00:00Z");
  cancelRun(store, catchUp);
  expect(await at("2027-07-09T12:00:01Z")).toEqual([]);
  expect(scheduleStates(services)[0].nextAt).toBe("2027-07-10T00:30:00.000Z");
});

test.each([
  ["skip", "2027-03-27T22:00:00Z"],
  ["repeat", "2027-10-30T22:00:00Z"],
])("a night on which the clocks %s its hour has one run", async (_, evening) => {
  const { at, store } = await aNight();
  let runs = 0;
  for (let minutes = 0; minutes < 480; minutes += 5) {
    for (const id of await at(Date.parse(evening) + minutes * 60_000)) {
      cancelRun(store, id);
      runs++;
    }
  }
  expect(runs).toBe(1);
});

test.each([
  { cron: "every night" },
  { cron: "0 0 31 2 *" },
  { cron: "0 2 * * *", timeZone: "Europe/Berlim" },
  { cron: "0 2 * * *", comparison: "nightly" },
])("the schedule %j is refused at the start", async (night) => {
  const { config } = await openProject(withNight(night));
  expect(() => checkSchedules(config)).toThrow(/service\.schedules\.night/);
});
