import type { Entry } from "../../billing/entry.js";

export function describeEntries(entries: Entry[], amount: (posted: number | string) => string = String): string {
  const lines = entries.map(({ account, debit, credit }) =>
    Number(debit) ? `debit ${account} ${amount(debit)}` : `credit ${account} ${amount(credit)}`,
  );
  return lines.join(", ") || "no entries";
}
