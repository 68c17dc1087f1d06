import { expect, test } from "vitest";
import { timelineView } from "../../src/report/timeline-view.js";
import { aLife, aLifeExample, invoice, on, right, subscribe, upgrade, wrong } from "./a-life.js";

function viewOf(changes) {
  const { case: life, timeline } = aLifeExample(changes);
  return timelineView(life, timeline);
}
const linesIn = ({ cells }) => cells.map(({ lines }) => lines);
const eventsIn = ({ rows }) => rows.map(({ events }) => events.join("; "));
const cancel = { at: on("04-11"), operation: "cancel", when: "period-end" };

test("the first difference is marked, with what the policy gives under the agent that departs", () => {
  const { rows, total } = viewOf();
  expect(rows.map(({ mark }) => mark)).toEqual([undefined, "First difference", undefined]);
  expect(rows[1].cells).toEqual([
    { lines: ["$100.00", "-$60.00"], differs: false },
    { lines: ["$100.00", "-$90.00"], differs: true },
  ]);
  expect(rows.map(({ due }) => due?.cells)).toEqual([undefined, [[], ["$100.00", "-$60.00"]], undefined]);
  expect([linesIn(total), total.due.cells]).toEqual([
    [["$280.00"], ["$250.00"]],
    [[], ["$280.00"]],
  ]);
});

test("a row is not called the first difference when an earlier one differs for another cause", () => {
  const { rows } = viewOf({ invoices: { legacy: right, next: wrong.with(0, invoice("04-01", 8999)) } });
  expect(rows[1].mark).toBe("It shows here");
});

test("an invoice that a single agent leaves out, or should have, has a row all the same", () => {
  const { rows } = viewOf({ at: on("05-01"), invoices: { only: [...right.slice(0, 2), invoice("04-30", 15_000)] } });
  expect(rows.slice(2)).toMatchObject([
    { date: "30 Apr 2026", events: ["No step"], due: { cells: [["nothing"]] } },
    { date: "1 May 2026", events: ["Renewal"], cells: [{ lines: [], differs: true }], due: { cells: [["$150.00"]] } },
  ]);
});

test("a net is shown as one, and agrees with a credit and a charge that come to it", () => {
  const nets = right.map((one) => ({ ...one, credit: 0, charge: one.net, isNet: true }));
  const { rows } = viewOf({ at: undefined, invoices: { legacy: right, next: nets } });
  expect(rows[1]).toMatchObject({ cells: [{ differs: false }, { lines: ["net $40.00"], differs: false }] });
});

test("dates are the customer's", () => {
  const life = aLife(undefined, { customer: { id: "cus_1", currency: "USD", timeZone: "America/New_York" } });
  const { rows, note } = viewOf({ life });
  expect(rows[0]).toMatchObject({ date: "31 Mar 2026", time: "20:00" });
  expect(note).toContain("30 Apr 2026 20:00, in America/New_York time");
});

test("steps at one instant share a row, which says who refused which", () => {
  const { rows } = viewOf({ life: aLife([subscribe, cancel, upgrade]), refused: { next: [2] } });
  expect(rows[1].events).toEqual(["Cancels at the period's end", "Then changes to pro at $150.00 (refused by next)"]);
  expect(linesIn(rows[1]).map((lines) => lines.includes("1 refused"))).toEqual([false, true]);
});

test("an invoice after a cancellation is called a renewal only once that is withdrawn", () => {
  const reactivate = { at: on("04-20"), operation: "reactivate" };
  expect(eventsIn(viewOf({ life: aLife([subscribe, cancel]) })).at(-1)).toBe("No step");
  expect(eventsIn(viewOf({ life: aLife([subscribe, cancel, reactivate]) })).at(-1)).toBe("Renewal");
});

test("the first invoice after a trial is not a renewal", () => {
  const life = aLife([{ ...subscribe, trialEndsAt: on("04-11") }]);
  expect(eventsIn(viewOf({ life }))[1]).toBe("The trial ends");
});

test("equal renewals fold, but never the one at which it shows, and the total counts them all", () => {
  const monthly = ["04", "05", "06", "07", "08", "09", "10", "11", "12"].map((month) => invoice(`${month}-01`, 9000));
  const life = aLife([subscribe], { until: on("12-01") });
  const view = viewOf({ life, at: on("10-01"), invoices: { only: monthly }, due: { only: monthly } });
  expect(view.rows.map(({ date }) => date.slice(0, 5))).toEqual(["1 Apr", "1 May", "…", "1 Oct", "1 Nov", "1 Dec"]);
  expect(eventsIn(view)[2]).toBe("Each of 4 more renewals, to 1 Sep 2026");
  expect(linesIn(view.total)).toEqual([["$810.00"]]);
});

test("a customer who is credited more than was ever charged is said to be", () => {
  const { gains } = viewOf({ invoices: { legacy: right, next: [right[0], invoice("04-11", 0, 9500)] } });
  expect(gains).toEqual(["next credits the customer $5.00 more than it ever charged."]);
});

test("where no agent answered there are only the steps, and no total of nothing", () => {
  const view = viewOf({ at: undefined, invoices: {} });
  expect(eventsIn(view)).toEqual(["Subscribes to basic at $90.00 a month", "Changes to pro at $150.00"]);
  expect(view.total).toBeUndefined();
});
