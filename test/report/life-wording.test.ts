import { expect, test } from "vitest";
import { describeCase } from "../../src/report/case-wording.js";
import { contrast } from "../../src/report/contrast.js";
import { describeSteps } from "../../src/report/life-wording.js";
import { aLife, basic, on, pro, subscribe, upgrade } from "./a-life.js";

const change = (items, more = {}) => ({ ...upgrade, items, ...more });
const cancel = { at: on("04-20"), operation: "cancel", when: "now" };
const support = { id: "support", unitAmount: 500, seats: 1 };
const tiers = [
  { upTo: 10, unitAmount: 0, flatAmount: 5000 },
  { upTo: null, unitAmount: 400 },
];

// biome-ignore format: a table, one step a line
test.each([
  ["Subscribes to basic at $90.00 a month", {}],
  ["Subscribes to 3 seats of basic at $90.00 each, billed yearly", { items: [{ ...basic, seats: 3 }], interval: "year" }],
  ["Subscribes to basic at $90.00 a month, with 20% off for 2 periods", { discount: { percent: 20, periods: 2 } }],
  ["Subscribes to basic at $90.00 a month, on trial until 15 Apr 2026", { trialEndsAt: on("04-15") }],
  ["Subscribes to basic at $90.00 and metered sms at $0.05 a unit, billed monthly", { items: [basic, { id: "sms", unitAmount: 5, metered: true }] }],
  ["Subscribes to 12 seats of team (volume tiers: $50.00 flat up to 10, then $4.00 each), billed monthly", { items: [{ id: "team", seats: 12, tiers: { mode: "volume", steps: tiers } }] }],
])("%s", (text, changes) => {
  expect(describeSteps(aLife([{ ...subscribe, ...changes }]), [])).toEqual([text]);
});

test.each([
  ["Changes to pro at $150.00, at the period's end", change([pro], { when: "period-end" })],
  ["Changes to basic at $90.00 a year", change([basic], { interval: "year" })],
  ["Changes to what it already has", change([basic])],
  ["Keeps its plan, with $5.00 off", change([basic], { discount: { amount: 500 } })],
  ["Adds 2 seats, making 3", change([{ ...basic, seats: 3 }])],
  ["Adds support at $5.00", change([basic, support])],
  ["Cancels at once", cancel],
  ["Uses 1,200 of sms", { at: on("04-02"), operation: "usage", item: "sms", quantity: 1200 }],
])("%s", (text, step) => {
  expect(describeSteps(aLife([subscribe, step]), [])[1]).toBe(text);
});

test("a change is given in full where an agent may have put off or refused the one before", () => {
  const seats = (count, when) => change([{ ...basic, seats: count }], { when });
  const last = (when, refused = []) => describeSteps(aLife([subscribe, seats(5, when), seats(2)]), refused)[2];
  expect(last("now")).toBe("Removes 3 seats, leaving 2");
  for (const text of [last("period-end"), last(undefined), last("now", [1])]) {
    expect(text).toBe("Changes to 2 seats of basic at $90.00 each");
  }
});

test("a life fits one line of a list", () => {
  expect(describeCase(aLife([subscribe, upgrade, upgrade, cancel]))).toBe(
    "$90.00 a month from 1 Apr 2026, then 2 changes and a cancellation, until 1 May 2026",
  );
});

const changesFrom = (first, second) =>
  contrast({ case: first }, { case: second }).flatMap(({ change }) => change ?? []);

test("a step that one life lacks is all that sets two lives apart, whatever comes after it", () => {
  const back = change([basic], { at: on("04-15") });
  const [longer, shorter] = [aLife([subscribe, upgrade, back, cancel]), aLife([subscribe, back, cancel])];
  expect(changesFrom(longer, shorter)).toEqual(["Without “Changes to pro at $150.00” on 11 Apr 2026"]);
  expect(changesFrom(shorter, longer)).toEqual(["With “Changes to pro at $150.00” on 11 Apr 2026"]);
});

test("a step that moved or was altered, and another end, are each said", () => {
  const steps = [subscribe, { ...upgrade, at: on("04-12") }, { ...cancel, when: "period-end" }];
  expect(changesFrom(aLife([subscribe, upgrade, cancel]), aLife(steps, { until: on("04-30") }))).toEqual([
    "“Changes to pro at $150.00” on 12 Apr 2026, not 11 Apr 2026",
    "On 20 Apr 2026, “Cancels at the period's end”, not “Cancels at once”",
    "Until: 30 Apr 2026",
  ]);
});
