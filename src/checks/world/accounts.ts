import type { Entry } from "../../billing/entry.js";
import { chartSlots, minorUnits, netDebit, netOnAccount, readLedger, slots } from "../../billing/ledger.js";
import { formatMoney } from "../../billing/money.js";
import type { Movement } from "../../world/trace.js";
import type { Subject } from "../property.js";

const settlementSlots = new Set([slots.cash, slots.customer_balance, slots.accounts_receivable]);

export function netCollected(movements: Movement[]): number {
  return movements.reduce((sum, { kind, amount }) => sum + (kind === "charge" ? amount : -amount), 0);
}

const times = (list: Entry[], { account, debit, credit }: Entry) =>
  list.filter((line) => line.account === account && line.debit === debit && line.credit === credit).length;

/** Reads one agent's entries in one case's currency. */
export class Accounts {
  constructor(private readonly subject: Subject) {}

  money(amount: number): string {
    return formatMoney(amount, this.subject.case.customer.currency, this.subject.case.currencyDecimals);
  }

  /** Of an amount that is positive where the customer pays. */
  netInWords(amount: number): string {
    return amount === 0 ? "nothing" : `a net ${amount < 0 ? "credit" : "charge"} of ${this.money(Math.abs(amount))}`;
  }

  cash(entries: Entry[]): number {
    return netDebit(this.read(entries), slots.cash);
  }

  /** What the books say that the customer is owed, less what they owe. */
  owed(entries: Entry[]): number {
    return 0 - netOnAccount(this.read(entries));
  }

  creditIssued(entries: Entry[]): number {
    return this.read(entries).credit;
  }

  /** The most debited to any one account, leaving out the entries in `earlier`. */
  largestDebit(entries: Entry[], earlier: Entry[] = []): number {
    const debits = new Map<string, number>();
    for (const { account, debit } of entries) debits.set(account, (debits.get(account) ?? 0) + this.amount(debit));
    for (const { account, debit } of earlier) debits.set(account, (debits.get(account) ?? 0) - this.amount(debit));
    return Math.max(0, ...debits.values());
  }

  /** A line of `once` that `entries` hold more often than it does, in words. */
  repeatedLine(entries: Entry[], once: Entry[]): string | undefined {
    const line = once.find((line) => this.net(line) !== 0 && times(entries, line) > times(once, line));
    if (!line) return undefined;
    const net = this.net(line);
    return `The ${net > 0 ? "debit" : "credit"} of ${this.money(Math.abs(net))} to ${line.account} was posted ${times(entries, line)} times`;
  }

  /** How many times over `entries` hold all of these lines. */
  copiesOf(lines: Entry[], entries: Entry[]): number {
    const counts = lines.flatMap((line) => (this.net(line) === 0 ? [] : times(entries, line) / times(lines, line)));
    return counts.length === 0 ? 0 : Math.floor(Math.min(...counts));
  }

  /**
   * The accounts whose balances differ, in words. Balances go by the agent's own account names, because a chart may
   * give the two sides of one account different roles, and a reversal would then not come back to zero.
   * With `anySettlement`, money that is recorded as owed is as good as money that moved.
   */
  differences(entries: Entry[], wanted: Entry[], anySettlement: boolean): string[] {
    const has = this.balances(entries);
    const wants = this.balances(wanted);
    const excess = (account: string) => (has.get(account) ?? 0) - (wants.get(account) ?? 0);
    const differing = [...new Set([...wants.keys(), ...has.keys()])].filter((account) => excess(account) !== 0);
    const settling = anySettlement ? differing.filter((account) => this.settles(account)) : [];
    const excused = settling.reduce((sum, account) => sum + excess(account), 0) === 0 ? settling : [];
    const words = (net = 0) =>
      net === 0 ? "nothing" : `a ${net > 0 ? "debit" : "credit"} of ${this.money(Math.abs(net))}`;
    return differing
      .filter((account) => !excused.includes(account))
      .map((account) => `${account} holds ${words(has.get(account))} instead of ${words(wants.get(account))}`);
  }

  private settles(account: string): boolean {
    const { debit, credit } = chartSlots(this.subject.agent.chart);
    return settlementSlots.has(debit.get(account) ?? (credit.get(account) ?? 0) - 1);
  }

  private balances(entries: Entry[]): Map<string, number> {
    const balances = new Map<string, number>();
    for (const entry of entries) balances.set(entry.account, (balances.get(entry.account) ?? 0) + this.net(entry));
    return balances;
  }

  private net({ debit, credit }: Entry): number {
    return this.amount(debit) - this.amount(credit);
  }

  /** An amount that can't be read is for the ledger's own properties to report. */
  private amount(amount: number | string): number {
    return Math.round(minorUnits(amount, this.subject.agent.chart, this.subject.case.currencyDecimals)) || 0;
  }

  private read(entries: Entry[]) {
    return readLedger(entries, this.subject.agent.chart, this.subject.case.currencyDecimals);
  }
}
