import type Stripe from "stripe";
import * as z from "zod";
import type { Account } from "./account.js";
import { ApiError, invalid, Lack } from "./api-error.js";
import {
  collect,
  createInvoice,
  finalize,
  hasEnded,
  invoiceWith,
  leaveAsDraft,
  pendingDrafts,
  subscriptionIdOf,
  voidInvoice,
} from "./billing.js";
import { closingDrafts } from "./cancel.js";
import type { Draft } from "./charges.js";
import { attachedMethod, cardError } from "./customers.js";
import { couponOf } from "./discounts.js";
import { type Billing, buildInvoice } from "./invoice.js";
import { itemList, periodOf } from "./items.js";
import { currency, flag, mergeMetadata, metadata, text } from "./params.js";
import { planRenewal } from "./periods.js";
import { changeParams, planChange } from "./plan-change.js";
import { refuseOverLimit } from "./rate-limits.js";
import { type Implemented, matches, pageOf, paging, readRoutes, route } from "./route.js";
import { nextTerms } from "./schedules.js";
import { invoicedBy } from "./subscriptions.js";

const previewDetails = z.strictObject({ ...changeParams, cancel_now: flag.optional() });

const previewParams = {
  customer: text.optional(),
  subscription: text,
  subscription_details: previewDetails.default({}),
} satisfies Implemented<Stripe.InvoiceCreatePreviewParams>;

const updateParams = {
  auto_advance: flag.optional(),
  description: text.optional(),
  metadata,
} satisfies Implemented<Stripe.InvoiceUpdateParams>;

const oneOffParams = {
  ...updateParams,
  customer: text,
  currency: currency.optional(),
  subscription: text.optional(),
  pending_invoice_items_behavior: z.enum(["include", "exclude"]).optional(),
} satisfies Implemented<Stripe.InvoiceCreateParams>;

const statuses = ["draft", "open", "paid", "uncollectible", "void"] as const;

/** The next invoice: the change's own if it makes one, and otherwise the renewal with the prorations on it. */
function previewOf(account: Account, subscription: Stripe.Subscription, details: z.infer<typeof previewDetails>) {
  const billing: Billing = { customer: account.customerOf(subscription), subscription, reason: "upcoming" };
  const withPending = (drafts: Draft[]) => invoiceWith(drafts, pendingDrafts(account, billing));
  const prorating = details.proration_behavior !== "none";
  if (details.proration_date !== undefined && !(details.items && prorating)) {
    throw invalid("proration_date needs items, and prorations.", "subscription_details[proration_date]");
  }
  if (details.cancel_now) {
    const { credits, usage } = closingDrafts(account, subscription, prorating, account.timeOf(billing.customer));
    return { billing, drafts: withPending([...credits, ...usage]) };
  }
  const planned = planChange(account, subscription, details);
  const own = invoicedBy(account, billing, planned);
  if (own.length > 0) return { billing, drafts: own };
  const changed = {
    ...subscription,
    items: itemList(subscription.id, planned.items),
    billing_cycle_anchor: planned.anchor,
  };
  if (subscription.cancel_at_period_end) {
    const { usage } = closingDrafts(account, changed, false, periodOf(planned.items).end);
    return { billing, drafts: withPending([...planned.drafts, ...usage]) };
  }
  const next = nextTerms(account, changed);
  const { debits, usage } = planRenewal(account, changed, next.items, couponOf(account, next));
  return {
    billing: { ...billing, subscription: { ...subscription, discounts: next.discounts } },
    drafts: withPending([...planned.drafts, ...debits, ...usage]),
  };
}

/** Reading and deleting an unknown invoice are refused under another name than the rest. */
function invoiceNamed(account: Account, id: string): Stripe.Invoice {
  if (account.find(id)?.object === "invoice") return account.get("invoice", id);
  throw new ApiError(404, `No such invoice: '${id}'`, { code: "resource_missing", param: "invoice" });
}

function invoiceIn(account: Account, id: string, ...statuses: Stripe.Invoice.Status[]): Stripe.Invoice {
  const invoice = account.get("invoice", id);
  if (statuses.includes(invoice.status as Stripe.Invoice.Status)) return invoice;
  throw invalid(`The invoice is ${invoice.status}. It must be ${statuses.join(" or ")} for this.`);
}

function edit(invoice: Stripe.Invoice, params: z.infer<z.ZodObject<typeof updateParams>>): Stripe.Invoice {
  const { auto_advance, description } = params;
  const isDraft = invoice.status === "draft";
  if (description && !isDraft) throw invalid("A finalized invoice keeps its description.", "description");
  if (auto_advance !== undefined) {
    if (isDraft) leaveAsDraft(invoice, auto_advance);
    else if (invoice.status === "open") invoice.auto_advance = auto_advance;
    else throw invalid(`An invoice that is ${invoice.status} does not advance.`, "auto_advance");
  }
  invoice.description = description ?? invoice.description;
  invoice.metadata = mergeMetadata(invoice.metadata, params.metadata);
  return invoice;
}

export const invoiceRoutes = [
  route("POST /v1/invoices/create_preview", previewParams, (account, params) => {
    const subscription = account.get("subscription", params.subscription, "subscription");
    if (!matches(subscription.customer, params.customer)) throw invalid("The subscription is another customer's.");
    const preview = hasEnded(subscription) ? undefined : previewOf(account, subscription, params.subscription_details);
    if (!preview?.drafts.length) throw new ApiError(404, "No invoice is coming.", { code: "invoice_upcoming_none" });
    const { invoice, lines } = buildInvoice(account, preview.billing, preview.drafts);
    account.lines.set(invoice.id, lines);
    return invoice;
  }),
  route("POST /v1/invoices", oneOffParams, (account, params) => {
    const customer = account.get("customer", params.customer, "customer");
    const subscription = params.subscription
      ? account.get("subscription", params.subscription, "subscription")
      : undefined;
    if (!matches(customer.id, subscription?.customer)) throw invalid("The subscription is another customer's.");
    customer.currency ??= params.currency;
    if (!matches(customer.currency, params.currency))
      throw new Lack("does not implement a second currency for a customer");
    if (subscription) refuseOverLimit(account, subscription, "invoices");
    const billing: Billing = { customer, subscription, reason: "manual" };
    const includes = subscription || params.pending_invoice_items_behavior === "include";
    return createInvoice(account, billing, includes ? pendingDrafts(account, billing) : [], (invoice) =>
      edit(invoice, params),
    );
  }),
  route("POST /v1/invoices/:id", updateParams, (account, params, id) => edit(account.get("invoice", id), params)),
  route("DELETE /v1/invoices/:id", {}, (account, _, id) => {
    const invoice = invoiceIn(account, invoiceNamed(account, id).id, "draft");
    if (subscriptionIdOf(invoice)) throw invalid("A subscription's invoice can't be deleted. Finalize and void it.");
    // Its items are not pending again.
    account.lines.delete(id);
    account.emit("invoice.deleted", invoice);
    return account.remove(invoice);
  }),
  route("POST /v1/invoices/:id/finalize", { auto_advance: flag.optional() }, (account, params, id) =>
    finalize(account, edit(invoiceIn(account, id, "draft"), params)),
  ),
  route("POST /v1/invoices/:id/pay", { payment_method: text.optional() }, (account, { payment_method }, id) => {
    const invoice = invoiceIn(account, id, "draft", "open");
    const method = payment_method && attachedMethod(account, payment_method, invoice.customer, "payment_method");
    if (invoice.status === "draft") finalize(account, invoice);
    const card = invoice.status === "open" ? collect(account, invoice, method) : "succeeds";
    if (card !== "succeeds") throw cardError(card);
    return invoice;
  }),
  route("POST /v1/invoices/:id/void", {}, (account, _, id) => voidInvoice(account, invoiceIn(account, id, "open"))),
  route("GET /v1/invoices/:id", {}, (account, _, id) => invoiceNamed(account, id)),
  route("GET /v1/invoices/:id/lines", paging, (account, params, id) =>
    pageOf(account.lines.get(id) ?? account.get("invoice", id).lines.data, params, `/v1/invoices/${id}/lines`),
  ),
  ...readRoutes(
    "/v1/invoices",
    "invoice",
    { customer: text.optional(), subscription: text.optional(), status: z.enum(statuses).optional() },
    (invoice, params) =>
      matches(invoice.customer, params.customer) &&
      matches(subscriptionIdOf(invoice), params.subscription) &&
      matches(invoice.status, params.status),
  ),
];
