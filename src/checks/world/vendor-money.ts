import { charts } from "../../billing/chart.js";
import { netDebit, netOnAccount, readLedger, slots } from "../../billing/ledger.js";
import type { Trace } from "../../world/trace.js";
import type { VendorBooks } from "../../world/vendor-books.js";
import type { Subject } from "../property.js";

/** What an operation did to the customer's money at a vendor. Each amount is positive where they have paid or owe it. */
export function moneyAtVendor({ case: subject }: Subject, { entries }: VendorBooks) {
  const ledger = readLedger(entries, charts.standard, subject.currencyDecimals);
  const onAccount = netOnAccount(ledger);
  return { onAccount, net: netDebit(ledger, slots.cash) + onAccount, tax: 0 - netDebit(ledger, slots.tax_payable) };
}

/** As a clause, what the faults left waiting for an invoice that will never come. */
export function strandedByFaults({ state, expected }: Trace): string | undefined {
  const [here, usual] = [state, expected].map(({ atVendor }) => atVendor?.results["nothing-stranded"]);
  if (typeof here !== "object" || typeof usual === "object" || !state.atVendor?.unbilled) return undefined;
  return here.message.replace(/^It/, "it").replace(/\.( .*)?$/, "");
}
