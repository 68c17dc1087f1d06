import { describe, expect, test } from "vitest";
import { bill, billedRows } from "../support/billed.mjs";
import { alter, HOUSE, MAY_12, project, trueTotals } from "./audits.js";

describe("with no ruling", () => {
  test("of 100,000 rows under a policy that it isn't told, exactly the 20 that were altered depart", async () => {
    const rows = billedRows(100_000, HOUSE);
    const altered = alter(rows, 20);
    const report = await project().of(rows);
    expect(report.verdict).toBe("fail");
    expect(report.indexes).toEqual(altered);
    expect(report.audit.totals).toEqual(trueTotals(rows, HOUSE));
    expect(report.agents[0].policy).toMatchObject(HOUSE);
    expect(report.findings.map(({ asIf, conditions }) => [asIf, conditions])).toEqual([
      [undefined, []],
      [undefined, []],
    ]);
  }, 120_000);

  test.each([
    [{}, false],
    [HOUSE, false],
    [{ timeUnit: "second", rounding: "down", creditBasis: "list" }, false],
    [{ timeUnit: "second", divisor: "30", rounding: "up" }, true],
  ])("a file billed under %j passes, and its altered rows are found (net: %s)", async (policy, isNet) => {
    const rows = billedRows(2000, policy, 3);
    const clean = await project().of(rows, { isNet });
    expect([clean.verdict, clean.findings, clean.audit.departing]).toEqual(["pass", [], 0]);
    const altered = alter(rows, 8);
    expect((await project().of(rows, { isNet })).indexes).toEqual(altered);
  });

  test("a change of policy is dated, and each answer that changed is named", async () => {
    const rows = billedRows(4000, (row) => bill(row, row.at < MAY_12 ? { rounding: "down" } : { timeUnit: "second" }));
    const { findings, audit } = await project().of(rows);
    const ofChanges = findings.filter(({ agent }) => agent === "change billing");
    const before = [{ name: "changedBefore", value: "2026-05-12T00:00:00Z" }];
    expect(ofChanges.map(({ edit, conditions }) => [edit, conditions])).toEqual([
      [{ dimension: "timeUnit", value: "day" }, before],
      [{ dimension: "rounding", value: "down" }, before],
    ]);
    expect(audit.changes[0]).toMatchObject({
      after: expect.stringMatching(/^2026-05-11/),
      by: expect.stringMatching(/^2026-05-12/),
    });
    expect(audit.totals).toEqual(trueTotals(rows, { timeUnit: "second" }));
  });

  test("a bug that no policy or edit gives is still dated", async () => {
    const rows = billedRows(6000, (row, index) => {
      const { credit, charge } = bill(row);
      return {
        credit: credit + (row.at > MAY_12 && row.at < MAY_12 + 20 * 86_400 ? ((index * 37) % 300) + 2 : 0),
        charge,
      };
    });
    const { findings } = await project().of(rows);
    expect(findings[0].trigger).toBe(
      "only when the change falls on or after 2026-05-12 and the change falls before 2026-06-01",
    );
  });

  test("a rule for some customers is named by its edit and its condition, and gets no date", async () => {
    const rows = billedRows(3000, (row) => bill(row, { rounding: row.currency === "EUR" ? "down" : "half-up" }));
    const { findings, audit } = await project().of(rows);
    expect(findings[0]).toMatchObject({
      edit: { dimension: "rounding", value: "down" },
      trigger: "only when the currency is not USD",
    });
    expect(audit.changes).toEqual([]);
  });

  test("cancellations that count the day otherwise than changes do are a finding until that is ruled", async () => {
    const { of, rule } = project();
    const rows = billedRows(1000, (row) => bill(row, { effectiveDay: row.newPrice ? "unused" : "used" }));
    const { findings } = await of(rows);
    expect(findings).toMatchObject([
      { agent: "cancellation billing", edit: { dimension: "effectiveDay", value: "used" } },
    ]);
    rule({ dimension: "effectiveDay", values: { cancellation: "used", proration: "unused" } });
    expect((await of(rows)).verdict).toBe("pass");
  });

  test("amounts that floating point tips are put down to it, and still depart", async () => {
    const inFloats = ({ start, end, at, price, newPrice = 0, seats, percent }) => {
      const share = (end / 86_400 - Math.floor(at / 86_400) - 1) / ((end - start) / 86_400);
      const line = (unit) => Math.round((unit / 100) * seats * (1 - percent / 100) * share * 100);
      return { credit: line(price), charge: line(newPrice) };
    };
    const rows = billedRows(10_000, inFloats);
    const report = await project().of(rows);
    expect(report.findings[0].property).toBe("floating-point");
    expect(report.audit.totals).toEqual(trueTotals(rows, {}));
  });

  test("rows that follow no policy fail, and no sum is made up", async () => {
    const rows = billedRows(200, (row, index) => ({
      credit: (index * 7) % 3000,
      charge: row.newPrice ? (index * 13) % 5000 : 0,
    }));
    const { verdict, audit, agents, departures } = await project().of(rows);
    expect([verdict, audit.totals, agents[0].policy, departures[0].due]).toEqual(["fail", null, null, null]);
  });
});

describe("under rulings", () => {
  test("rows with no times of day are counted in days, and can't dodge a ruling on the day of the change", async () => {
    const { of, rule } = project();
    const rows = billedRows(1500, {}).map((row) => {
      const dated = { ...row, at: row.at - (row.at % 86_400) };
      return { ...dated, ...bill(dated, { effectiveDay: "unused" }) };
    });
    const open = await of(rows);
    expect([open.agents[0].policy.effectiveDay, open.audit.policies[0].open.timeUnit[0]]).toEqual(["unused", "day"]);
    rule({ dimension: "effectiveDay", value: "used" });
    const { verdict, findings, audit } = await of(rows);
    expect([verdict, findings.map(({ dimension }) => dimension)]).toEqual(["fail", ["effectiveDay", "effectiveDay"]]);
    expect(audit.totals).toEqual(trueTotals(rows, {}));
  });

  test("rows that no rule gives can't be ruled intended, and accepting them excuses no other", async () => {
    const { of, rule } = project();
    const rows = billedRows(1500, {}).filter(({ newPrice }) => newPrice);
    for (const index of alter(rows, 30)) rows[index].credit += index;
    const findingId = (await of(rows)).findings[0].id;
    expect(() => rule({ findingId, value: "intended" })).toThrow("No rule gives the rows");
    rule({ kind: "acceptance", findingId, until: "2199-01-01" });
    expect((await of(rows)).verdict).toBe("pass");

    const later = billedRows(1500, {}, 2).filter(({ newPrice }) => newPrice);
    const others = structuredClone(later);
    alter(others, 5);
    expect((await of(others)).findings).toMatchObject([
      { status: "open", lapsed: expect.stringContaining("other rows") },
    ]);

    for (const row of later.filter(({ seats, percent }) => seats === 12 && percent === 25)) row.charge += 250;
    const { verdict, findings } = await of(later);
    expect([verdict, findings[0].asIf]).toEqual(["fail", expect.stringMatching(/the charge is 2\.5.* more/)]);
  });

  test("rulings that differ from the rows' policy give the true total, and the preview gave it first", async () => {
    const { of, rule, preview } = project();
    const rows = billedRows(5000, HOUSE);
    alter(rows, 5);
    await of(rows);
    rule({ dimension: "divisor", value: "actual" });
    const { worth, newlyFails } = await preview({ dimension: "effectiveDay", value: "used" });
    rule({ dimension: "effectiveDay", value: "used" });
    const { audit, findings } = await of(rows);
    expect(audit.totals).toEqual(trueTotals(rows, { rounding: "half-even" }));
    expect(worth.after).toEqual({ rows: 5000, departing: audit.departing, totals: audit.totals });
    expect(worth.before.totals).toEqual(trueTotals(rows, { ...HOUSE, divisor: "actual" }));
    expect(newlyFails.map(({ dimension }) => dimension)).toEqual(["effectiveDay", "effectiveDay"]);
    expect(new Set(findings.map(({ dimension }) => dimension))).toEqual(
      new Set(["divisor", "effectiveDay", undefined]),
    );
    expect(audit.causes.reduce((sum, cause) => sum + cause.rows, 0)).toBe(audit.departing);
  });

  test("where the policy changed to the ruled one, only the rows from before depart", async () => {
    const { of, rule } = project();
    const july = Date.UTC(2026, 9, 1) / 1000;
    const rows = billedRows(2000, (row) => bill(row, row.at < july ? { rounding: "down" } : { timeUnit: "second" }));
    rule({ dimension: "timeUnit", value: "second" });
    const { audit, departures } = await of(rows);
    expect(audit.totals).toEqual(trueTotals(rows, { timeUnit: "second" }));
    expect(departures.every(({ effectiveAt }) => effectiveAt < "2026-10-01")).toBe(true);
  });

  test("a behaviour that is ruled intended passes, and a row that leaves it out then departs", async () => {
    const { of, rule } = project();
    const withFee = (row) => ({ ...bill(row), charge: bill(row).charge + (row.newPrice ? 250 : 0) });
    const rows = billedRows(600, withFee).filter(({ newPrice }) => newPrice);
    const { findings } = await of(rows);
    expect(findings.map(({ asIf }) => asIf)).toEqual([expect.stringMatching(/the charge is 2\.5.* more/)]);
    rule({ findingId: findings[0].id, value: "intended" });
    const ruled = await of(rows);
    expect([ruled.verdict, ruled.audit.departing, ruled.findings[0].status]).toEqual(["pass", 0, "ruled"]);

    rows[40].charge -= 250;
    const report = await of(rows);
    expect([report.verdict, report.indexes, report.departures[0].due - report.departures[0].billed]).toEqual([
      "fail",
      [40],
      250,
    ]);
  });
});
