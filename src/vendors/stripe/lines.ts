import type Stripe from "stripe";
import type { AccountRole } from "../../billing/chart.js";
import type { Entry } from "../../billing/entry.js";

export type InvoiceLine = Stripe.InvoiceLineItem;

/** An invoice embeds only its first few lines. */
export async function allLines(stripe: Stripe, invoice: Stripe.Invoice): Promise<InvoiceLine[]> {
  if (!invoice.lines.has_more) return invoice.lines.data;
  const lines: InvoiceLine[] = [];
  for await (const line of stripe.invoices.listLineItems(invoice.id, { limit: 100 })) lines.push(line);
  return lines;
}

export function isProration({ parent }: InvoiceLine): boolean {
  return Boolean(parent?.subscription_item_details?.proration || parent?.invoice_item_details?.proration);
}

export const itemOf = (line: InvoiceLine) => line.parent?.subscription_item_details?.subscription_item;

/**
 * The lines that a change causes: its prorations, and the whole new period that Stripe bills when it restarts the
 * cycle. A preview also lists the next renewal, which starts at `periodEnd`, and usage, which is another item's.
 */
export function linesOfChange(lines: InvoiceLine[], item: string, periodEnd: number): InvoiceLine[] {
  return lines.filter((line) => isProration(line) || (itemOf(line) === item && line.period.start < periodEnd));
}

/** After discounts and before tax. `tax` is negative when more is given back than charged. */
export interface Amounts {
  credit: number;
  charge: number;
  tax: number;
}

const sum = (parts: { amount: number }[] | null) => (parts ?? []).reduce((total, part) => total + part.amount, 0);

export function amountsOf(lines: InvoiceLine[]): Amounts {
  const amounts = { credit: 0, charge: 0, tax: 0 };
  for (const line of lines) {
    const included = sum((line.taxes ?? []).filter((tax) => tax.tax_behavior === "inclusive"));
    const amount = line.amount - sum(line.discount_amounts) - included;
    if (amount < 0) amounts.credit -= amount;
    else amounts.charge += amount;
    amounts.tax += sum(line.taxes);
  }
  return amounts;
}

export type Settled = Pick<Stripe.Invoice, "amount_paid" | "amount_remaining" | "starting_balance" | "ending_balance">;

/**
 * Where the net went is read from the invoice, not worked out, so the books balance only if Stripe's figures do.
 * With no invoice yet, a charge is receivable and a credit is the customer's. Stripe never refunds by itself.
 */
export function entriesOf({ credit, charge, tax }: Amounts, invoice?: Settled): Entry[] {
  const total = charge - credit + tax;
  const netDebits: [AccountRole, number][] = [
    ["unused_time_credit", credit],
    ["deferred_revenue", -charge],
    ["tax_payable", -tax],
    ["cash", invoice?.amount_paid ?? 0],
    ["accounts_receivable", invoice ? invoice.amount_remaining : Math.max(total, 0)],
    ["customer_balance", invoice ? (invoice.ending_balance ?? 0) - invoice.starting_balance : Math.min(total, 0)],
  ];
  return netDebits
    .filter(([, amount]) => amount !== 0)
    .map(([account, amount]) => ({ account, debit: Math.max(amount, 0), credit: Math.max(-amount, 0) }));
}
