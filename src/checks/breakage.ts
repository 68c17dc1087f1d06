import type { Entry, Side } from "../billing/entry.js";
import { chartSlots, minorUnits, netDebit, slots } from "../billing/ledger.js";
import type { Subject } from "./property.js";

function amountOf({ agent, case: { currencyDecimals } }: Subject, entry: Entry, side: Side): number {
  const amount = minorUnits(entry[side], agent.chart, currencyDecimals);
  return Math.abs(amount) <= Number.MAX_SAFE_INTEGER ? amount : 0;
}

/** What is left on the accounts that the agent's chart lacks. Lines that cancel out there hide nothing. */
export function unmapped(subject: Subject): number {
  const nets = new Map<string, number>();
  for (const entry of subject.entries) {
    for (const [side, sign] of [
      ["debit", 1],
      ["credit", -1],
    ] as const) {
      if (chartSlots(subject.agent.chart)[side].has(entry.account)) continue;
      nets.set(entry.account, (nets.get(entry.account) ?? 0) + sign * amountOf(subject, entry, side));
    }
  }
  return [...nets.values()].reduce((sum, net) => sum + Math.abs(net), 0);
}

/** How many minor units of a ledger are out of place. A broken ledger accounts for a wrong amount up to this, and no more. */
export function breakage(subject: Subject): number {
  const { ledger } = subject;
  return Math.max(
    Math.abs(ledger.debits - ledger.credits),
    Math.abs(netDebit(ledger, slots.rounding_residual)),
    ledger.totals[slots.unused_time_credit + 1] as number,
    ledger.unknownAccount ? unmapped(subject) : 0,
    ledger.twoSided
      ? Math.min(amountOf(subject, ledger.twoSided, "debit"), amountOf(subject, ledger.twoSided, "credit"))
      : 0,
  );
}
