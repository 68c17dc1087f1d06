import { DAY_SECONDS } from "../../billing/calendar.js";
import { clockChangeBetween, instantAt, localDay, localTime, offsetSeconds } from "../../billing/zone.js";
import type { CoreCase } from "../core.js";
import type { Edges } from "../edges.js";
import { withTimes } from "../life/steps.js";
import { equal, flag } from "./condition.js";
import { type CaseFeature, type Lists, simplerThan } from "./define.js";

export const ZONES: Record<Edges["zone"], string[]> = {
  utc: ["UTC"],
  west: [
    "America/New_York",
    "America/Los_Angeles",
    "America/Los_Angeles",
    "America/St_Johns",
    "Pacific/Honolulu",
    "America/Argentina/Buenos_Aires",
  ],
  east: ["Europe/Berlin", "Europe/London", "Australia/Sydney", "Asia/Tokyo", "Asia/Kolkata", "Pacific/Kiritimati"],
};
const CHANGING_ZONES = {
  utc: ["UTC"],
  west: ["America/New_York", "America/Los_Angeles"],
  east: ["Europe/Berlin", "Europe/London"],
};

/** The zones in which a class of calendar holds its edge. */
const ZONES_FOR: Partial<Record<Edges["calendar"], typeof ZONES>> = {
  clockChange: CHANGING_ZONES,
  clocksBack: CHANGING_ZONES,
  midnightGap: { ...ZONES, west: ["America/Santiago"] },
};

export const zonesFor = ({ calendar, zone }: Edges) => (ZONES_FOR[calendar] ?? ZONES)[zone];

const changesClocks = (c: CoreCase, from: number, to: number) =>
  clockChangeBetween(c.customer.timeZone, from, to) !== undefined;

const usualZones = ({ timeZones }: Lists) => timeZones?.slice(0, 1) ?? ["UTC", "America/New_York", "Asia/Tokyo"];

export const timeZones: CaseFeature = {
  label: "time zones",
  onByDefault: true,
  isIn: (c) => c.customer.timeZone !== "UTC",
  whenOff: (edges) => Object.assign(edges, { zone: "utc" }),
  remove(source, lists, retime) {
    return simplerThan(source.customer.timeZone, usualZones(lists)).map((timeZone) => retime(source, { timeZone }));
  },
  overLives: {
    isIn: (life) => life.customer.timeZone !== "UTC",
    remove(life, lists) {
      const { timeZone: from } = life.customer;
      const inZone = (timeZone: string) =>
        withTimes({ ...life, customer: { ...life.customer, timeZone } }, (at) =>
          instantAt(timeZone, localDay(from, at), localTime(from, at)),
        );
      return simplerThan(from, usualZones(lists)).map(inZone);
    },
  },
  // biome-ignore format: a table, one condition a line
  conditions: {
    clockChange: flag("the clocks change during the period", (c, s) => changesClocks(c, s.start, s.end)),
    clocksForward: flag("the clocks go forward during the period", (c, s) => s.end - s.start < c.cycleDays * DAY_SECONDS),
    clocksBack: flag("the clocks go back during the period", (c, s) => s.end - s.start > c.cycleDays * DAY_SECONDS),
    clockChangeAhead: flag("the clocks change between the change and the period's end", (c, s) => changesClocks(c, s.at, s.end)),
    clockChangeBehind: flag("the clocks change between the period's start and the change", (c, s) => changesClocks(c, s.start, s.at)),
    movedHour: flag("the change falls in the hour after the clocks change", (c, s) => changesClocks(c, s.at - 3599, s.at + 1)),
    onClockChange: flag("the change falls within a day after the clocks change", (c, s) => changesClocks(c, s.at - DAY_SECONDS, s.at + 1)),
    otherUtcDate: flag("the customer's date and UTC's differ at the change", (_, s) => Math.floor(s.at / DAY_SECONDS) !== s.atDay),
    zoned: flag("the customer is not in UTC", (c) => c.customer.timeZone !== "UTC"),
    behindUtc: flag("the customer's clocks are behind UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) < 0),
    aheadOfUtc: flag("the customer's clocks are ahead of UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) > 0),
    partHourZone: flag("the customer's clocks are not a whole number of hours from UTC", (c, s) => offsetSeconds(c.customer.timeZone, s.at) % 3600 !== 0),
    timeZone: equal((value) => `the customer is in ${value}`, (c) => c.customer.timeZone),
  },
};
