import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { csvParts } from "../../src/report/csv.js";
import { aFinding, aReport } from "./a-report.js";

const mismatch = { caseNumber: 4, caseId: "c_1", currency: "USD", cycleDays: 30, day: 20, gap: 300 };
const rowsOf = (report, mismatches) =>
  parse([...csvParts(report, () => ({ count: mismatches.length, batches: mismatches.map((one) => [one]) }))].join(""), {
    columns: true,
    bom: true,
  });

test("amounts are in each currency's major unit, and a loss is a plain number", () => {
  const rows = rowsOf(aReport(), [mismatch, { ...mismatch, currency: "KWD", gap: -1205 }]);
  expect(rows).toMatchObject([
    { currency: "USD", customer_gains: "3.00", customer_loses: "0.00", finding_cases: "960", finding_rows: "2" },
    { currency: "KWD", customer_gains: "0.000", customer_loses: "1.205" },
  ]);
});

test("text that a spreadsheet would take for a formula stays text", () => {
  const [row] = rowsOf(aReport({ findings: [aFinding({ title: "=1+1" })] }), [{ ...mismatch, caseId: '@a,"b"\nc' }]);
  expect(row).toMatchObject({ title: "'=1+1", case_id: `'@a,"b"\nc` });
});
