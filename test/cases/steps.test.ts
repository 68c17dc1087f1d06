import { expect, test } from "vitest";
import { lifeOf } from "../../src/cases/life/life.js";
import { requestFor } from "../../src/cases/request.js";
import { aCase } from "../support/cases.js";

const [lite, team, basic, pro] = ["lite", "team", "basic", "pro"].map((id, at) => ({ id, unitAmount: at, seats: 2 }));
const subject = aCase({
  history: [
    { plan: lite, until: "2026-04-05T00:00:00Z" },
    { plan: team, until: "2026-04-09T00:00:00Z" },
  ],
  plan: basic,
  newPlan: { ...pro, interval: "year" },
  discount: { percent: 10 },
});

test("each earlier plan ends in a change to the next, and the case's own change comes last", () => {
  expect(lifeOf(subject)).toEqual({
    id: subject.id,
    customer: subject.customer,
    currencyDecimals: 2,
    until: "2026-04-20T00:00:00Z",
    steps: [
      {
        at: "2026-04-01T00:00:00Z",
        operation: "subscribe",
        interval: "month",
        items: [lite],
        discount: { percent: 10 },
      },
      { at: "2026-04-05T00:00:00Z", operation: "change", items: [team] },
      { at: "2026-04-09T00:00:00Z", operation: "change", items: [basic] },
      { at: "2026-04-20T00:00:00Z", operation: "change", items: [pro], interval: "year" },
    ],
  });
});

test("a cancellation with no history is a subscription and its end", () => {
  expect(lifeOf(requestFor("cancellation", aCase({ plan: basic }))).steps).toEqual([
    { at: "2026-04-01T00:00:00Z", operation: "subscribe", interval: "month", items: [basic] },
    { at: "2026-04-20T00:00:00Z", operation: "cancel", when: "now" },
  ]);
});
