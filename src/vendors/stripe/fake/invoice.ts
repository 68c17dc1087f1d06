import Stripe from "stripe";
import { type Account, nulls } from "./account.js";
import type { Draft } from "./charges.js";
import { millionths, nearest, WHOLE } from "./proration.js";
import { pageOf, withTotal } from "./route.js";

/** Whom an invoice is for, and why. A one-off invoice has no subscription. */
export interface Billing {
  customer: Stripe.Customer;
  subscription?: Stripe.Subscription;
  reason: Stripe.Invoice.BillingReason;
}

const sum = (parts: { amount: number }[]) => parts.reduce((total, part) => total + part.amount, 0);

/** A draft invoice and all its lines. Neither is stored. */
export function buildInvoice(account: Account, billing: Billing, drafts: Draft[]) {
  const { customer, subscription, reason } = billing;
  const id = account.newId(reason === "upcoming" ? "upcoming_in" : "in");
  const currency = subscription?.currency ?? customer.currency ?? "usd";
  const lines = drafts.map((draft) => buildLine(account, draft, id, currency, subscription));
  const now = account.timeOf(customer);
  const ofPeriod = reason === "manual" ? undefined : subscription?.items.data[0];
  const invoice: Stripe.Invoice = {
    ...unusedInvoiceFields,
    ...totalsOf(id, lines, customer),
    id,
    object: "invoice",
    auto_advance: reason !== "manual",
    billing_reason: reason,
    collection_method: subscription?.collection_method ?? "charge_automatically",
    created: now,
    currency,
    customer: customer.id,
    customer_email: customer.email,
    customer_tax_exempt: "none",
    default_tax_rates: subscription?.default_tax_rates ?? [],
    discounts: subscription?.discounts ?? [],
    metadata: {},
    parent: subscription
      ? {
          type: "subscription_details",
          quote_details: null,
          subscription_details: { metadata: subscription.metadata, subscription: subscription.id },
        }
      : null,
    period_end: now,
    period_start: ofPeriod?.current_period_start ?? now,
    status: "draft",
    status_transitions: nulls("finalized_at", "marked_uncollectible_at", "paid_at", "voided_at"),
    test_clock: customer.test_clock ?? null,
    total_pretax_credit_amounts: [],
  };
  return { invoice, lines };
}

function totalsOf(id: string, lines: Stripe.InvoiceLineItem[], customer: Stripe.Customer) {
  const taxes = lines.flatMap((line) => line.taxes ?? []);
  const discounts = lines.flatMap((line) => line.discount_amounts ?? []);
  const included = sum(taxes.filter((tax) => tax.tax_behavior === "inclusive"));
  const total = sum(lines) - sum(discounts) + sum(taxes) - included;
  return {
    amount_due: Math.max(total + customer.balance, 0),
    amount_remaining: Math.max(total + customer.balance, 0),
    lines: withTotal(pageOf(lines, {}, `/v1/invoices/${id}/lines`), lines.length),
    starting_balance: customer.balance,
    subtotal: sum(lines),
    subtotal_excluding_tax: sum(lines) - included,
    total,
    total_discount_amounts: discounts[0] ? [{ ...discounts[0], amount: sum(discounts) }] : [],
    total_excluding_tax: total - sum(taxes),
    total_taxes: taxes,
  };
}

/** Puts one more line on a stored draft. */
export function addLine(account: Account, invoice: Stripe.Invoice, draft: Draft, subscription?: Stripe.Subscription) {
  const { id, currency } = invoice;
  const lines = [buildLine(account, draft, id, currency, subscription), ...(account.lines.get(id) ?? [])];
  account.lines.set(id, lines);
  Object.assign(invoice, totalsOf(id, lines, account.customerOf(invoice)));
}

const unusedInvoiceFields = {
  ...nulls("account_country", "account_name", "account_tax_ids", "application", "automatically_finalizes_at"),
  ...nulls("custom_fields", "customer_account", "customer_address", "customer_name", "customer_phone"),
  ...nulls("customer_shipping", "default_payment_method", "default_source", "description"),
  ...nulls("due_date", "effective_at", "ending_balance", "footer", "from_invoice", "last_finalization_error"),
  ...nulls("latest_revision", "next_payment_attempt", "number", "on_behalf_of", "receipt_number", "rendering"),
  ...nulls("shipping_cost", "shipping_details", "statement_descriptor"),
  amount_overpaid: 0,
  amount_paid: 0,
  amount_shipping: 0,
  attempt_count: 0,
  attempted: false,
  automatic_tax: { enabled: false, ...nulls("disabled_reason", "liability", "provider", "status") },
  issuer: { type: "self" },
  livemode: false,
  payment_settings: nulls("default_mandate", "payment_method_options", "payment_method_types"),
  post_payment_credit_notes_amount: 0,
  pre_payment_credit_notes_amount: 0,
  webhooks_delivered_at: null,
} satisfies Partial<Stripe.Invoice>;

/** What a line and the invoice item behind it have in common. */
type DraftFields = Pick<Stripe.InvoiceItem, Shared> & Pick<Stripe.InvoiceLineItem, Shared>;
type Shared = Exclude<keyof Stripe.InvoiceItem & keyof Stripe.InvoiceLineItem, Unshared>;
type Unshared = "id" | "object" | "currency" | "invoice" | "parent";

export function draftFields(draft: Draft): DraftFields {
  const { amount, description, metadata = {}, period, price, proration, quantity } = draft;
  const pricing: Stripe.InvoiceItem.Pricing & Stripe.InvoiceLineItem.Pricing = {
    type: "price_details",
    price_details: price && { price: price.id, product: price.product as string },
    unit_amount_decimal: proration ? null : price ? price.unit_amount_decimal : Stripe.Decimal.from(amount),
  };
  return {
    amount,
    description,
    discountable: !proration,
    discounts: [],
    livemode: false,
    metadata,
    period,
    pricing,
    quantity,
    quantity_decimal: Stripe.Decimal.from(quantity),
  };
}

/** The line that a credit gives back, once that is on an invoice. */
export function creditedItems({ credits }: Draft) {
  return credits?.line ? { invoice: credits.line.invoice as string, invoice_line_items: [credits.line.id] } : null;
}

function buildLine(
  account: Account,
  draft: Draft,
  invoice: string,
  currency: string,
  subscription: Stripe.Subscription | undefined,
): Stripe.InvoiceLineItem {
  const { amount, discount = 0, proration, item, invoiceItem } = draft;
  const proration_details = { credited_items: creditedItems(draft) };
  const details = { proration, proration_details, subscription: subscription?.id ?? null };
  return {
    ...draftFields(draft),
    id: account.newId("il"),
    object: "line_item",
    currency,
    discount_amounts: discount ? [{ amount: discount, discount: subscription?.discounts[0] as string }] : [],
    invoice,
    parent: {
      type: item ? "subscription_item_details" : "invoice_item_details",
      invoice_item_details: item ? null : { ...details, invoice_item: invoiceItem as string },
      subscription_item_details: item
        ? { ...details, invoice_item: invoiceItem ?? null, subscription_item: item }
        : null,
    },
    pretax_credit_amounts: [],
    subscription: details.subscription,
    subtotal: amount,
    taxes: (subscription?.default_tax_rates ?? []).map((rate) => taxOn(amount - discount, rate)),
  };
}

function taxOn(amount: number, rate: Stripe.TaxRate): Stripe.InvoiceLineItem.Tax {
  const share = millionths(rate.percentage);
  const tax = nearest(BigInt(amount) * share, rate.inclusive ? WHOLE + share : WHOLE);
  return {
    amount: tax,
    tax_behavior: rate.inclusive ? "inclusive" : "exclusive",
    tax_rate_details: { tax_rate: rate.id },
    taxability_reason: "not_available",
    taxable_amount: rate.inclusive ? amount - tax : amount,
    type: "tax_rate_details",
  };
}
