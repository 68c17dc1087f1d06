import { sortedJson } from "../base/values.js";
import { accountRoles, type Chart } from "../billing/chart.js";
import type { Entry, Side } from "../billing/entry.js";
import { chartSlots, type Ledger, minorUnits, slots } from "../billing/ledger.js";
import type { LedgerRow } from "./finding.js";

/** An agent's lines with their reading. */
export interface Books {
  agent: { name: string; chart: Chart };
  entries: Entry[];
  ledger: Ledger;
}

export function sameTotals({ totals: first }: Ledger, { totals: second }: Ledger, within = 0): boolean {
  for (let slot = 0; slot < first.length; slot++) {
    if (Math.abs((first[slot] as number) - (second[slot] as number)) > within) return false;
  }
  return true;
}

const isCompared = (field: string, ignored: readonly string[]) =>
  field !== "account" && field !== "debit" && field !== "credit" && !ignored.includes(field);

export function hasOtherFields(entries: Entry[], ignored: readonly string[]): boolean {
  for (const entry of entries) for (const field in entry) if (isCompared(field, ignored)) return true;
  return false;
}

/** The values that each other field takes on the lines of one account and side. */
function otherFields({ agent, entries }: Books, slot: number, ignored: readonly string[]): Map<string, Set<string>> {
  const side: Side = slot % 2 === 0 ? "debit" : "credit";
  const fields = new Map<string, Set<string>>();
  for (const entry of entries) {
    if (chartSlots(agent.chart)[side].get(entry.account) !== slot || Number(entry[side]) === 0) continue;
    for (const [field, value] of Object.entries(entry)) {
      if (!isCompared(field, ignored) || value === undefined) continue;
      fields.set(field, (fields.get(field) ?? new Set<string>()).add(sortedJson(value)));
    }
  }
  return fields;
}

/** The other fields that differ on one account and side. Where only one agent has a line, its amount says it all. */
function differingAt(slot: number, all: Books[], ignored: readonly string[]): string[] {
  const fields = all
    .filter(({ ledger }) => ledger.totals[slot] !== 0)
    .map((books) => otherFields(books, slot, ignored));
  const valuesOf = (field: string) => fields.map((found) => [...(found.get(field) ?? [])].sort().join());
  return [...new Set(fields.flatMap((found) => [...found.keys()]))].filter(
    (field) => new Set(valuesOf(field)).size > 1,
  );
}

/** With `creditOnly`, only the lines that issue the credit are compared. */
export function differingFields(all: Books[], creditOnly: boolean, ignored: readonly string[]): string[] {
  const compared = creditOnly ? [slots.unused_time_credit] : [...Array(accountRoles.length * 2).keys()];
  return [...new Set(compared.flatMap((slot) => differingAt(slot, all, ignored)))].sort();
}

/** The agents' ledgers side by side. Lines on accounts that a chart lacks come last, under their own names. */
export function ledgerRows(
  all: Books[],
  decimals: number,
  creditOnly: boolean,
  ignored: readonly string[],
): LedgerRow[] {
  const rows: LedgerRow[] = [];
  for (const account of accountRoles) {
    for (const [offset, side] of (["debit", "credit"] as const).entries()) {
      const slot = slots[account] + offset;
      const totals = all.map(({ agent, ledger }) => [agent.name, ledger.totals[slot] as number] as const);
      if (totals.every(([, total]) => total === 0)) continue;
      const compared = !creditOnly || slot === slots.unused_time_credit;
      const amountDiffers = new Set(totals.map(([, total]) => total)).size > 1;
      const differs = compared ? [...(amountDiffers ? ["amount"] : []), ...differingAt(slot, all, ignored)] : [];
      rows.push({ account, side, amounts: Object.fromEntries(totals.filter(([, total]) => total !== 0)), differs });
    }
  }
  for (const { agent, entries } of all) {
    for (const entry of entries) {
      for (const side of ["debit", "credit"] as const) {
        const amount = minorUnits(entry[side], agent.chart, decimals);
        if (!amount || chartSlots(agent.chart)[side].has(entry.account)) continue;
        rows.push({ account: entry.account, side, amounts: { [agent.name]: amount }, differs: ["account"] });
      }
    }
  }
  return rows;
}
