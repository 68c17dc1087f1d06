import * as z from "zod";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { instantAt, localDay, localTime } from "../../billing/zone.js";
import { withSteps } from "../life/steps.js";
import { pick } from "../random.js";
import { flag } from "./condition.js";
import { fieldFeature, omit } from "./define.js";

/** The time before `trialEndsAt` was free; only the rest of the period was billed. */
export const trials = fieldFeature("trialEndsAt", z.string(), {
  label: "trials",
  columns: { trialEndsAt: { kind: "instant" } },
  draw(random, draft, { period: { timeZone, start, startDay, endDay } }) {
    const lastDay = random.nextInt(0, 3) === 0 ? endDay : random.nextInt(startDay + 1, endDay - 1);
    const instant = instantAt(timeZone, lastDay, localTime(timeZone, start));
    draft.trialEndsAt = lastDay === endDay ? draft.period.end : formatInstant(instant);
  },
  // The trial ends as many days after the change as it did, or still with the period.
  retime(moved, { trialEndsAt, period }, { from, to }) {
    if (!trialEndsAt) return;
    const daysAfterChange = localDay(from.timeZone, parseInstant(trialEndsAt)) - from.startDay - from.daysIn;
    const trialEnd = instantAt(to.timeZone, to.startDay + Math.max(1, to.daysIn + daysAfterChange), to.anchorTime);
    const end = parseInstant(moved.period.end);
    moved.trialEndsAt = formatInstant(trialEndsAt === period.end ? end : Math.min(end, trialEnd));
  },
  overLives: {
    isIn: ({ steps }) => steps[0].trialEndsAt !== undefined,
    begin(draft) {
      const { timeZone, at, random } = draft;
      draft.trialEnd = instantAt(
        timeZone,
        localDay(timeZone, at) + pick(random, [7, 14, 14, 30]),
        localTime(timeZone, at),
      );
    },
    remove: (life) => [withSteps(life, (step) => (step.operation === "subscribe" ? omit(step, "trialEndsAt") : step))],
  },
  conditions: {
    trial: flag("the period began with a trial", (c) => c.trialEndsAt !== undefined),
    inTrial: flag("the trial is still running", (c) => (c.trialEndsAt ?? "") > c.effectiveAt),
  },
  facts: ({ trialEndsAt }, { local }) => ({ Trial: trialEndsAt && `free until ${local(trialEndsAt)}` }),
});
