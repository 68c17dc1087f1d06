import { onceEach } from "../base/once-each.js";
import { type AccountRole, accountRoles, type Chart } from "./chart.js";
import type { Entry, Side } from "./entry.js";
import { fromDecimal } from "./money.js";

/** Where an account's debits are totalled in `Ledger.totals`. Its credits are in the next place. */
export const slots = Object.fromEntries(accountRoles.map((role, index) => [role, index * 2])) as Record<
  AccountRole,
  number
>;

/** An agent's entries, totalled in minor units and laid out as the standard chart would have them. */
export interface Ledger {
  /** By role and side: see `slots`. */
  totals: number[];
  debits: number;
  credits: number;
  /** The credit issued for unused time. */
  credit: number;
  /** How many lines carry an amount. */
  lines: number;
  /** The first line with an account that the chart lacks, with an amount that isn't whole and positive, with two sides. */
  unknownAccount: Entry | undefined;
  badAmount: Entry | undefined;
  twoSided: Entry | undefined;
}

/** For each side, the slot of each of the chart's accounts. */
export const chartSlots = onceEach((chart: Chart) => {
  const found: Record<Side, Map<string, number>> = { debit: new Map(), credit: new Map() };
  for (const [account, roles] of Object.entries(chart.accounts)) {
    const { debit, credit } = typeof roles === "string" ? { debit: roles, credit: roles } : roles;
    if (debit) found.debit.set(account, slots[debit]);
    if (credit) found.credit.set(account, slots[credit] + 1);
  }
  return found;
});

/** NaN when the amount can't be read under this chart, or is too large to be exact. So totals are always finite. */
export function minorUnits(amount: number | string, chart: Chart, decimals: number): number {
  const places = chart.amounts === "decimal" ? decimals : 0;
  const read = typeof amount === "number" && chart.amounts !== "decimal" ? amount : fromDecimal(String(amount), places);
  return Math.abs(read) <= Number.MAX_SAFE_INTEGER ? read : Number.NaN;
}

export const isWholeAmount = (amount: number) => Number.isSafeInteger(amount) && amount >= 0;

export function readLedger(entries: Entry[], chart: Chart, decimals: number): Ledger {
  const known = chartSlots(chart);
  const totals = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  const ledger: Ledger = {
    totals,
    debits: 0,
    credits: 0,
    credit: 0,
    lines: 0,
    unknownAccount: undefined,
    badAmount: undefined,
    twoSided: undefined,
  };
  for (const entry of entries) {
    const debit = minorUnits(entry.debit, chart, decimals);
    const credit = minorUnits(entry.credit, chart, decimals);
    if (debit === 0 && credit === 0) continue;
    ledger.lines++;
    if (!isWholeAmount(debit) || !isWholeAmount(credit)) ledger.badAmount ??= entry;
    else if (debit !== 0 && credit !== 0) ledger.twoSided ??= entry;
    if (debit && !add(totals, known.debit.get(entry.account), debit)) ledger.unknownAccount ??= entry;
    if (credit && !add(totals, known.credit.get(entry.account), credit)) ledger.unknownAccount ??= entry;
    ledger.debits += debit || 0;
    ledger.credits += credit || 0;
  }
  if (chart.issuingSide === "credit") restateLiability(totals);
  ledger.credit = totals[slots.unused_time_credit] as number;
  return ledger;
}

function add(totals: number[], slot: number | undefined, amount: number): boolean {
  if (slot !== undefined) totals[slot] = (totals[slot] as number) + amount;
  return slot !== undefined;
}

/**
 * A liability is issued out of deferred revenue, and debited as it is applied. The standard layout says the same by
 * debiting the credit once and leaving what was not applied on the customer's balance.
 */
function restateLiability(totals: number[]): void {
  const applied = totals[slots.unused_time_credit] as number;
  const issued = totals[slots.unused_time_credit + 1] as number;
  const released = Math.min(issued, totals[slots.deferred_revenue] as number);
  totals[slots.unused_time_credit] = issued;
  totals[slots.unused_time_credit + 1] = 0;
  add(totals, slots.deferred_revenue, -released);
  add(totals, slots.deferred_revenue + 1, issued - released);
  add(totals, slots.customer_balance + (issued >= applied ? 1 : 0), Math.abs(issued - applied));
}

/** Debits less credits of the account at a slot. */
export function netDebit({ totals }: Ledger, slot: number): number {
  return (totals[slot] as number) - (totals[slot + 1] as number);
}

/** What the customer owes, less what they are owed. */
export const netOnAccount = (ledger: Ledger) =>
  netDebit(ledger, slots.customer_balance) + netDebit(ledger, slots.accounts_receivable);

/** An amount that the agent's chart can't read is shown as it was posted. */
export function describePosted(
  posted: number | string,
  chart: Chart,
  decimals: number,
  money: (amount: number) => string,
) {
  const amount = minorUnits(posted, chart, decimals);
  return Number.isNaN(amount) ? String(posted) : money(amount);
}
