import type Stripe from "stripe";
import * as z from "zod";
import type { Account } from "./account.js";
import { ApiError, invalid } from "./api-error.js";
import {
  addPending,
  collect,
  createInvoice,
  finalize,
  pendingDrafts,
  subscriptionIdOf,
  voidInvoice,
} from "./billing.js";
import { attachedMethod, cardError } from "./customers.js";
import { type Billing, buildInvoice } from "./invoice.js";
import { periodOf } from "./items.js";
import { usageDrafts } from "./meters.js";
import { currency, flag, integer, metadata, text } from "./params.js";
import { changeParams, nextPeriod, planChange, planPeriod } from "./plan-change.js";
import type { Draft } from "./proration.js";
import { type Implemented, matches, pageOf, paging, readRoutes, route } from "./route.js";
import { closingDrafts, hasEnded } from "./subscriptions.js";

const previewDetails = z.strictObject({ ...changeParams, cancel_now: flag.optional() });

const previewParams = {
  customer: text.optional(),
  subscription: text,
  subscription_details: previewDetails.default({}),
} satisfies Implemented<Stripe.InvoiceCreatePreviewParams>;

const oneOffParams = {
  customer: text,
  pending_invoice_items_behavior: z.enum(["include", "exclude"]).optional(),
  metadata,
} satisfies Implemented<Stripe.InvoiceCreateParams>;

const invoiceItemParams = {
  customer: text,
  amount: integer,
  currency,
  description: text.optional(),
} satisfies Implemented<Stripe.InvoiceItemCreateParams>;

/** The next invoice: the change's own if it makes one, and otherwise the renewal with the prorations on it. */
function previewDrafts(
  account: Account,
  subscription: Stripe.Subscription,
  details: z.infer<typeof previewDetails>,
): Draft[] {
  const prorating = details.proration_behavior !== "none";
  if (details.proration_date !== undefined && !(details.items && prorating)) {
    throw invalid("proration_date needs items, and prorations.", "subscription_details[proration_date]");
  }
  if (details.cancel_now) {
    const { credits, usage } = closingDrafts(account, subscription, prorating);
    return [...credits, ...usage];
  }
  const { drafts, invoiceNow, items, anchor } = planChange(account, subscription, details);
  if (invoiceNow && drafts.length > 0) return drafts;
  const renewal = subscription.cancel_at_period_end
    ? []
    : planPeriod(account, subscription.id, nextPeriod(items, anchor)).drafts;
  return [...drafts, ...renewal, ...usageDrafts(account, subscription, periodOf(items))];
}

function invoiceIn(account: Account, id: string, ...statuses: Stripe.Invoice.Status[]): Stripe.Invoice {
  const invoice = account.get("invoice", id);
  if (statuses.includes(invoice.status as Stripe.Invoice.Status)) return invoice;
  throw invalid(`The invoice is ${invoice.status}. It must be ${statuses.join(" or ")} for this.`);
}

export const invoiceRoutes = [
  route("POST /v1/invoices/create_preview", previewParams, (account, params) => {
    const subscription = account.get("subscription", params.subscription, "subscription");
    if (!matches(subscription.customer, params.customer)) throw invalid("The subscription is another customer's.");
    const billing: Billing = { customer: account.customerOf(subscription), subscription, reason: "upcoming" };
    const drafts = hasEnded(subscription)
      ? []
      : [...pendingDrafts(account, billing), ...previewDrafts(account, subscription, params.subscription_details)];
    if (drafts.length === 0) throw new ApiError(404, "No invoice is coming.", { code: "invoice_upcoming_none" });
    const { invoice, lines } = buildInvoice(account, billing, drafts);
    account.lines.set(invoice.id, lines);
    return invoice;
  }),
  route("POST /v1/invoices", oneOffParams, (account, params) => {
    const billing: Billing = { customer: account.get("customer", params.customer, "customer"), reason: "manual" };
    const drafts = params.pending_invoice_items_behavior === "include" ? pendingDrafts(account, billing) : [];
    return Object.assign(createInvoice(account, billing, drafts), { metadata: params.metadata ?? {} });
  }),
  route("POST /v1/invoices/:id/finalize", {}, (account, _, id) => finalize(account, invoiceIn(account, id, "draft"))),
  route("POST /v1/invoices/:id/pay", { payment_method: text.optional() }, (account, { payment_method }, id) => {
    const invoice = invoiceIn(account, id, "draft", "open");
    const method = payment_method && attachedMethod(account, payment_method, invoice.customer, "payment_method");
    if (invoice.status === "draft") finalize(account, invoice);
    const card = invoice.status === "open" ? collect(account, invoice, method) : "succeeds";
    if (card !== "succeeds") throw cardError(card);
    return invoice;
  }),
  route("POST /v1/invoices/:id/void", {}, (account, _, id) => voidInvoice(account, invoiceIn(account, id, "open"))),
  route("GET /v1/invoices/:id/lines", paging, (account, params, id) =>
    pageOf(account.lines.get(id) ?? account.get("invoice", id).lines.data, params, `/v1/invoices/${id}/lines`),
  ),
  ...readRoutes(
    "/v1/invoices",
    "invoice",
    { customer: text.optional(), subscription: text.optional(), status: text.optional() },
    (invoice, params) =>
      matches(invoice.customer, params.customer) &&
      matches(subscriptionIdOf(invoice), params.subscription) &&
      matches(invoice.status, params.status),
  ),

  route("POST /v1/invoiceitems", invoiceItemParams, (account, { amount, description = null, ...params }) => {
    const customer = account.get("customer", params.customer, "customer");
    customer.currency ??= params.currency;
    if (customer.currency !== params.currency) throw invalid(`The customer pays in ${customer.currency}.`, "currency");
    const now = account.timeOf(customer);
    const draft = { amount, description, period: { start: now, end: now }, proration: false, quantity: 1 };
    return addPending(account, { customer }, draft);
  }),
  ...readRoutes(
    "/v1/invoiceitems",
    "invoiceitem",
    { customer: text.optional(), pending: flag.optional() },
    (item, params) => matches(item.customer, params.customer) && matches(item.invoice === null, params.pending),
  ),
];
