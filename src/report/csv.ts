import { stringify } from "csv-stringify/sync";
import { currencyDecimals, toDecimal } from "../ledger/money.js";
import type { Finding, Mismatch } from "../observations/finding.js";
import type { Report } from "../observations/report.js";

const columns = [
  ...["run", "finding", "kind", "status", "title", "finding_cases", "finding_rows", "agent"],
  ...["case_number", "case_id", "cycle_days", "day", "currency", "customer_gains", "customer_loses"],
];

/**
 * One row for each finding and indexed case. Gains and losses have a column each, since a spreadsheet's guard against
 * formulas would turn a negative amount into text.
 */
export function renderCsv(report: Report, mismatchesOf: (findingId: string) => Mismatch[]): string {
  const rows = report.findings.flatMap((finding) => {
    const mismatches = mismatchesOf(finding.id);
    const { id, kind, status, title, cases } = finding;
    const about = [report.run.id, id, kind, status, title, cases, mismatches.length, finding.stakeAgent];
    return mismatches.map((mismatch) => [...about, ...cellsOf(mismatch, finding)]);
  });
  return stringify([columns, ...rows], { bom: true, escape_formulas: true });
}

function cellsOf({ caseNumber, caseId, cycleDays, day, currency, gap }: Mismatch, { stake }: Finding) {
  const decimals = stake.find((one) => one.currency === currency)?.decimals ?? currencyDecimals(currency);
  const amount = (minor: number) => (Number.isInteger(minor) ? toDecimal(minor, decimals) : minor / 10 ** decimals);
  return [caseNumber, caseId, cycleDays, day, currency, amount(Math.max(0, gap)), amount(Math.max(0, -gap))];
}
