import type { Chart } from "../../billing/chart.js";
import { parseInstant } from "../../billing/instant.js";
import { netDebit, slots } from "../../billing/ledger.js";
import { type Given, readGiven } from "../../billing/stated.js";
import type { Billed, GivenInvoice, Invoice } from "../../cases/life/invoice.js";
import type { Life } from "../../cases/life/life.js";

export type GivenOverLife = Given & { invoices?: GivenInvoice[] | undefined; refused?: number[] | undefined };

/** An answer to a life through the agent's chart: one invoice for each instant, in order, and none that is empty. */
export function billedBy(
  given: GivenOverLife,
  chart: Chart,
  life: Life,
  isNetAlone = false,
): Billed & { isLegible: boolean } {
  const read: Invoice[] = [];
  let isLegible = true;
  for (const one of given.invoices ?? []) {
    const { ledger, stated } = readGiven(one, chart, life.currencyDecimals);
    isLegible &&= !stated?.bad && !ledger.badAmount && !ledger.unknownAccount;
    const charge = stated ? stated.charge : 0 - netDebit(ledger, slots.deferred_revenue);
    if (ledger.credit !== 0 || charge !== 0)
      read.push({ at: parseInstant(one.at), credit: ledger.credit, charge, isNet: isNetAlone || !!stated?.isNet });
  }
  const invoices: Invoice[] = [];
  for (const invoice of read.sort((a, b) => a.at - b.at)) {
    const last = invoices.at(-1);
    if (last?.at !== invoice.at) invoices.push(invoice);
    else
      Object.assign(last, {
        credit: last.credit + invoice.credit,
        charge: last.charge + invoice.charge,
        isNet: last.isNet || invoice.isNet,
      });
  }
  const isSomething = ({ credit, charge, isNet }: Invoice) =>
    isNet ? credit !== charge : credit !== 0 || charge !== 0;
  return { invoices: invoices.filter(isSomething), refused: given.refused ?? [], isLegible };
}
