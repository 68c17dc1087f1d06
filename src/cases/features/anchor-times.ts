import { parseInstant } from "../../billing/instant.js";
import { localTime } from "../../billing/zone.js";
import type { CoreCase } from "../core.js";
import { withTimes } from "../life/steps.js";
import { flag } from "./condition.js";
import { type CaseFeature, simplerThan } from "./define.js";

const startTime = (c: CoreCase, start = parseInstant(c.period.start)) => localTime(c.customer.timeZone, start);

export const anchorTimes: CaseFeature = {
  label: "billing times of day",
  onByDefault: true,
  isIn: (c) => startTime(c) !== 0,
  whenOff: (edges) => Object.assign(edges, { anchorTime: "midnight" }),
  remove: (source, _, retime) =>
    simplerThan(startTime(source), [0, 12 * 3600, 23 * 3600]).map((anchorTime) => retime(source, { anchorTime })),
  overLives: {
    isIn: ({ customer, steps }) => localTime(customer.timeZone, parseInstant(steps[0].at)) !== 0,
    remove(life) {
      const { timeZone } = life.customer;
      const time = localTime(timeZone, parseInstant(life.steps[0].at));
      const shift = (by: number) => withTimes(life, (at) => at + by);
      return simplerThan(time, [0, 12 * 3600]).map((other) => shift(other - time));
    },
  },
  conditions: { anchorTime: flag("the period does not start at midnight", (c, s) => startTime(c, s.start) !== 0) },
};
