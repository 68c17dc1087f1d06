import { describe, expect, test } from "vitest";
import { currentFindings } from "../../src/runs/triage/standing.js";
import { comparisonsRun } from "../../src/store/runs.js";
import { bill, billedRows, csvOf } from "../support/billed.mjs";
import { alter, MAY_12, project } from "./audits.js";

describe("with no ruling", () => {
  test("what the rows can't settle is said, and so is a departure whose size depends on it", async () => {
    const rows = billedRows(400, {}).filter(({ percent }) => percent === 0);
    const [discounted] = billedRows(400, {}).filter(({ percent, newPrice }) => percent > 0 && newPrice);
    const { audit, departures } = await project().of([...rows, { ...discounted, credit: discounted.credit + 77_777 }]);
    expect(audit.policies[0].open.timeUnit).toEqual(["day", "month"]);
    expect(departures.map(({ dependsOn }) => dependsOn.split(" "))).toEqual([expect.arrayContaining(["creditBasis"])]);
  });

  test("either neighbour of an exact half is right for Stripe, and for nobody else", async () => {
    const half = {
      id: "sub_half",
      currency: "USD",
      start: MAY_12,
      end: MAY_12 + 31 * 86_400,
      at: MAY_12 + 15.5 * 86_400,
      price: 1001,
      seats: 1,
    };
    const halves = [500, 501, 500, 501, 502].map((credit, at) => ({ ...half, id: `sub_${at}`, credit, charge: 0 }));
    const rows = [...billedRows(200, { timeUnit: "second" }), ...halves];
    expect((await project().of(rows, { isStripes: true })).indexes).toEqual([204]);
    expect((await project().of(rows)).indexes).toHaveLength(3);
  });
});

describe("as a run", () => {
  test("a finding is fixed once its own rows are right, and not by a file that lacks them", async () => {
    const { of, statuses } = project();
    const changes = (seed) => billedRows(300, {}, seed).filter(({ newPrice }) => newPrice);
    const rows = changes(1);
    alter(rows, 3);
    await of(rows);
    await of(changes(2));
    expect(statuses()).toEqual(["open"]);
    await of(changes(1));
    expect(statuses()).toEqual(["fixed"]);
  });

  test("the finding that outlives it names no subscription", async () => {
    const { of, store } = project();
    const rows = billedRows(200, {});
    alter(rows, 3);
    expect(JSON.stringify((await of(rows)).findings)).toContain("sub_");
    expect(JSON.stringify(currentFindings({ store }))).not.toContain("sub_");
  });

  test("an unreadable row is listed, the rest are checked, and it can't pass", async () => {
    const text = `${csvOf(billedRows(50, {}))}sub_bad,USD,2026-04-01,2026-05-01,soon,90.00,1,,,10.00,0.00\n`;
    const { verdict, audit } = await project().ofText(text);
    expect([verdict, audit.rows]).toEqual(["inconclusive", 50]);
    expect(audit.unchecked).toMatchObject({ count: 1, first: [{ place: "row 52", subscription: "sub_bad" }] });
  });

  test("a change that is there twice can't pass, though going back and forth can", async () => {
    const rows = billedRows(3000, {});
    const there = rows.find(({ newPrice }) => newPrice);
    const back = { ...there, price: there.newPrice, newPrice: there.price };
    expect((await project().of([...rows, { ...back, ...bill(back) }, there])).verdict).toBe("pass");
    const { verdict, audit } = await project().of([...rows, { ...there, at: there.at + 2 }]);
    expect([verdict, audit.unchecked.first]).toEqual([
      "inconclusive",
      [{ place: "row 3002", subscription: there.id, reason: expect.stringContaining("billed twice") }],
    ]);
  });

  test("a line with the wrong sign departs by twice its amount", async () => {
    const rows = billedRows(100, {});
    const { credit } = rows[40];
    rows[40].credit = -credit;
    const { departures } = await project().ofText(csvOf(rows), { settings: { signs: "positive" } });
    expect(departures.map(({ billed, due }) => billed - due)).toEqual([2 * credit]);
  });

  test("a file in which nothing was billed can't pass", async () => {
    expect((await project().of(billedRows(50, () => ({ credit: 0, charge: 0 })))).verdict).toBe("inconclusive");
  });

  test("an audit that is interrupted leaves nothing behind", async () => {
    const { of, store } = project();
    await expect(of(billedRows(50, {}), { signal: AbortSignal.abort() })).rejects.toThrow();
    expect(comparisonsRun(store)).toEqual([]);
  });
});
