import type Stripe from "stripe";
import type { Account } from "./account.js";
import { invalid, Lack } from "./api-error.js";
import { addPending, removePending, subscriptionOf } from "./billing.js";
import type { Draft } from "./charges.js";
import { addLine } from "./invoice.js";
import { currency, flag, integer, mergeMetadata, metadata, text } from "./params.js";
import { type Implemented, matches, readRoutes, route } from "./route.js";

const PATH = "/v1/invoiceitems";

const updateParams = { description: text.optional(), metadata } satisfies Implemented<Stripe.InvoiceItemUpdateParams>;

const createParams = {
  ...updateParams,
  customer: text,
  amount: integer,
  currency,
  invoice: text.optional(),
  subscription: text.optional(),
} satisfies Implemented<Stripe.InvoiceItemCreateParams>;

function pendingItem(account: Account, id: string): Stripe.InvoiceItem {
  const item = account.get("invoiceitem", id);
  if (!item.invoice) return item;
  const isOnDraft = (account.find(item.invoice as string) as Stripe.Invoice | undefined)?.status === "draft";
  if (isOnDraft) throw new Lack("does not implement changing the lines of a draft");
  throw invalid("The item is on an invoice that can no longer be changed.");
}

export const invoiceItemRoutes = [
  route(`POST ${PATH}`, createParams, (account, { amount, description = null, metadata, ...params }) => {
    const customer = account.get("customer", params.customer, "customer");
    customer.currency ??= params.currency;
    if (customer.currency !== params.currency) throw invalid(`The customer pays in ${customer.currency}.`, "currency");
    const invoice = params.invoice ? account.get("invoice", params.invoice, "invoice") : undefined;
    const subscription = params.subscription
      ? account.get("subscription", params.subscription, "subscription")
      : undefined;
    for (const owned of [invoice, subscription])
      if (owned && owned.customer !== customer.id)
        throw invalid(`The ${owned.object} is another customer's.`, owned.object);
    if (invoice && invoice.status !== "draft") throw invalid("An item can be added only to a draft.", "invoice");
    const now = account.timeOf(customer);
    const draft = { amount, description, metadata, period: { start: now, end: now }, proration: false, quantity: 1 };
    const item = addPending(account, { customer, subscription }, draft);
    if (!invoice) return item;
    account.pendingDrafts.delete(item.id);
    addLine(account, invoice, draft, subscriptionOf(account, invoice));
    return Object.assign(item, { invoice: invoice.id });
  }),
  route(`POST ${PATH}/:id`, updateParams, (account, params, id) => {
    const item = pendingItem(account, id);
    const changes = {
      description: params.description ?? item.description,
      metadata: mergeMetadata(item.metadata, params.metadata),
    };
    Object.assign(account.pendingDrafts.get(id) as Draft, changes);
    return Object.assign(item, changes);
  }),
  route(`DELETE ${PATH}/:id`, {}, (account, _, id) => removePending(account, pendingItem(account, id).id)),
  ...readRoutes(
    PATH,
    "invoiceitem",
    { customer: text.optional(), pending: flag.optional() },
    (item, params) => matches(item.customer, params.customer) && matches(item.invoice === null, params.pending),
  ),
];
