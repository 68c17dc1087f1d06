import type Stripe from "stripe";
import * as z from "zod";
import { billingModes, paymentBehaviors } from "../../../adapters/stripe-settings.js";
import { type Account, nulls } from "./account.js";
import { invalid } from "./api-error.js";
import { cardFor, createInvoice, isChargeable, isInArrears, issue, pendingDrafts } from "./billing.js";
import { attachedMethod, cardError } from "./customers.js";
import { type Billing, buildInvoice } from "./invoice.js";
import { editItems, inPeriod, itemList, itemParams, recurringOf } from "./items.js";
import { count, list, metadata, text } from "./params.js";
import { planPeriod, rememberBilled } from "./plan-change.js";
import { type Draft, periodAround } from "./proration.js";
import { type Implemented, route } from "./route.js";

export const collectionMethod = z.enum(["charge_automatically", "send_invoice"]);

/** Stripe finalizes a draft by itself after about this long. */
export const DRAFT_SECONDS = 3600;

const createParams = {
  customer: text,
  items: list(itemParams.pick({ price: true, quantity: true })),
  billing_mode: z.strictObject({ type: z.enum(billingModes) }).default({ type: "flexible" }),
  collection_method: collectionMethod.default("charge_automatically"),
  days_until_due: count.optional(),
  default_payment_method: text.optional(),
  default_tax_rates: list(text).pipe(z.array(text).max(1)).default([]),
  discounts: list(z.strictObject({ coupon: text }))
    .pipe(z.array(z.object({ coupon: text })).max(1))
    .default([]),
  payment_behavior: z.enum(paymentBehaviors).exclude(["pending_if_incomplete"]).optional(),
  metadata,
} satisfies Implemented<Stripe.SubscriptionCreateParams>;

/** For `error_if_incomplete`, which must leave nothing behind. */
export function refuseIfUnpayable(account: Account, billing: Billing, drafts: Draft[]): void {
  const { invoice } = buildInvoice(account, billing, drafts);
  if (invoice.collection_method !== "charge_automatically" || !isChargeable(invoice)) return;
  const card = cardFor(account, billing);
  if (card !== "succeeds") throw cardError(card);
}

export const createSubscription = route("POST /v1/subscriptions", createParams, (account, params) => {
  const customer = account.get("customer", params.customer, "customer");
  const sent = params.collection_method === "send_invoice";
  if (sent !== (params.days_until_due !== undefined)) {
    throw invalid("days_until_due goes with collection_method=send_invoice, and only with it.", "days_until_due");
  }
  const now = account.timeOf(customer);
  const id = account.newId("sub");
  const edited = editItems(account, id, [], params.items, now);
  const items = inPeriod(edited, periodAround(now, now, recurringOf(edited)));
  const { currency } = (items[0] as Stripe.SubscriptionItem).price;
  const coupon = params.discounts[0] && account.get("coupon", params.discounts[0].coupon, "discounts[0][coupon]");
  if ((coupon?.currency ?? currency) !== currency || (customer.currency ?? currency) !== currency) {
    throw invalid(`The customer and any coupon must be in ${currency}, as the prices are.`);
  }
  const method = params.default_payment_method;
  const subscription: Stripe.Subscription = {
    ...unusedFields,
    id,
    object: "subscription",
    billing_cycle_anchor: now,
    billing_mode: {
      ...params.billing_mode,
      flexible: params.billing_mode.type === "flexible" ? { proration_discounts: "included" } : null,
    },
    collection_method: params.collection_method,
    created: now,
    currency,
    customer: customer.id,
    days_until_due: params.days_until_due ?? null,
    default_payment_method: method ? attachedMethod(account, method, customer.id, "default_payment_method") : null,
    default_tax_rates: params.default_tax_rates.map((rate) => account.get("tax_rate", rate, "default_tax_rates")),
    discounts: coupon ? [account.newId("di")] : [],
    items: itemList(id, items),
    metadata: params.metadata ?? {},
    start_date: now,
    status: "active",
    test_clock: customer.test_clock ?? null,
  };
  if (coupon) account.coupons.set(id, coupon);
  const billing: Billing = { customer, subscription, reason: "subscription_create" };
  const period = planPeriod(account, id, items);
  const drafts = [...pendingDrafts(account, billing), ...period.drafts];
  if (params.payment_behavior === "error_if_incomplete") refuseIfUnpayable(account, billing, drafts);

  account.add(subscription);
  customer.currency = currency;
  rememberBilled(account, period.billed);
  const invoice = createInvoice(account, billing, drafts);
  if (sent) invoice.automatically_finalizes_at = now + DRAFT_SECONDS;
  else issue(account, invoice, params.payment_behavior !== "default_incomplete");
  Object.assign(subscription, { latest_invoice: invoice.id, status: isInArrears(invoice) ? "incomplete" : "active" });
  account.emit("customer.subscription.created", subscription);
  return subscription;
});

const unusedFields = {
  ...nulls("application", "application_fee_percent", "billing_cycle_anchor_config", "billing_thresholds", "cancel_at"),
  ...nulls("canceled_at", "cancellation_details", "customer_account", "default_source", "description", "ended_at"),
  ...nulls("latest_invoice", "managed_payments", "next_pending_invoice_item_invoice", "on_behalf_of"),
  ...nulls("pause_collection", "payment_settings", "pending_invoice_item_interval", "pending_setup_intent"),
  ...nulls("pending_update", "schedule", "transfer_data", "trial_end", "trial_settings", "trial_start"),
  automatic_tax: { enabled: false, ...nulls("disabled_reason", "liability") },
  billing_schedules: [],
  cancel_at_period_end: false,
  invoice_settings: { ...nulls("account_tax_ids", "custom_fields", "description", "footer"), issuer: { type: "self" } },
  livemode: false,
} satisfies Partial<Stripe.Subscription>;
