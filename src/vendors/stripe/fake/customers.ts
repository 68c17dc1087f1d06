import type Stripe from "stripe";
import * as z from "zod";
import { type Card, testCards } from "../../../adapters/stripe-settings.js";
import { type Account, nulls } from "./account.js";
import { ApiError, invalid } from "./api-error.js";
import { currency, integer, mergeMetadata, metadata, text } from "./params.js";
import { type Implemented, matches, pageOf, paging, readRoutes, route } from "./route.js";

const CUSTOMERS_PER_CLOCK_MAX = 3;

const updateParams = {
  balance: integer.optional(),
  email: text.optional(),
  name: text.optional(),
  invoice_settings: z.strictObject({ default_payment_method: text }).optional(),
  metadata,
} satisfies Implemented<Stripe.CustomerUpdateParams>;

const createParams = {
  ...updateParams,
  payment_method: text.optional(),
  test_clock: text.optional(),
} satisfies Implemented<Stripe.CustomerCreateParams>;

const adjustmentParams = {
  amount: integer,
  currency,
  description: text.optional(),
  metadata,
} satisfies Implemented<Stripe.CustomerCreateBalanceTransactionParams>;

export function cardError(card: Card): ApiError {
  const needsAction = card === "needs-action";
  return new ApiError(402, needsAction ? "The payment needs the customer's action." : "Your card was declined.", {
    type: "card_error",
    code: needsAction ? "invoice_payment_intent_requires_action" : "card_declined",
    decline_code: needsAction ? undefined : "generic_decline",
  });
}

function attach(account: Account, token: string, customer: string): Stripe.PaymentMethod {
  if (token === "pm_card_chargeDeclined") throw cardError("declines");
  const card = (Object.keys(testCards) as Card[]).find((name) => testCards[name] === token);
  if (!card) {
    throw invalid(`The ledgerdiff Stripe fake attaches only ${Object.values(testCards).join(", ")}.`, "payment_method");
  }
  const method = account.add<Stripe.PaymentMethod>({
    ...account.stamp("pm"),
    object: "payment_method",
    billing_details: nulls("address", "email", "name", "phone", "tax_id"),
    customer,
    customer_account: null,
    metadata: {},
    type: "card",
  });
  account.cards.set(method.id, card);
  return method;
}

export function attachedMethod(account: Account, id: string, customer: unknown, param: string): string {
  if (account.get("payment_method", id, param).customer === customer) return id;
  throw invalid(`The payment method ${id} is not attached to the customer.`, param);
}

const DEFAULT_METHOD = "invoice_settings[default_payment_method]";

export const customerRoutes = [
  route("POST /v1/customers", createParams, (account, { payment_method, invoice_settings, test_clock, ...params }) => {
    const clock = test_clock ? account.get("test_helpers.test_clock", test_clock, "test_clock") : undefined;
    if (
      clock &&
      account.all("customer").filter((one) => one.test_clock === clock.id).length >= CUSTOMERS_PER_CLOCK_MAX
    ) {
      throw invalid(`A test clock holds at most ${CUSTOMERS_PER_CLOCK_MAX} customers.`, "test_clock");
    }
    if (invoice_settings && invoice_settings.default_payment_method !== payment_method) {
      throw invalid("A new customer's default payment method must be its payment_method.", DEFAULT_METHOD);
    }
    const id = account.newId("cus");
    const method = payment_method && attach(account, payment_method, id).id;
    return account.add<Stripe.Customer>({
      ...nulls("currency", "default_source", "description", "email", "name", "shipping"),
      balance: 0,
      metadata: {},
      ...params,
      id,
      object: "customer",
      created: clock?.frozen_time ?? account.wallTime(),
      invoice_settings: {
        ...nulls("custom_fields", "footer", "rendering_options"),
        default_payment_method: (invoice_settings && method) ?? null,
      },
      livemode: false,
      test_clock: clock?.id ?? null,
    });
  }),
  route("POST /v1/customers/:id", updateParams, (account, { invoice_settings, ...params }, id) => {
    const customer = account.get("customer", id);
    if (invoice_settings) {
      const method = attachedMethod(account, invoice_settings.default_payment_method, id, DEFAULT_METHOD);
      customer.invoice_settings.default_payment_method = method;
    }
    return Object.assign(customer, params, { metadata: mergeMetadata(customer.metadata, params.metadata) });
  }),
  ...readRoutes(
    "/v1/customers",
    "customer",
    { test_clock: text.optional(), email: text.optional() },
    (customer, params) => customer.test_clock === (params.test_clock ?? null) && matches(customer.email, params.email),
  ),
  route("POST /v1/payment_methods/:id/attach", { customer: text }, (account, { customer }, token) =>
    attach(account, token, account.get("customer", customer, "customer").id),
  ),
  route("GET /v1/customers/:id/balance_transactions", paging, (account, params, id) => {
    const adjustments = account.all("customer_balance_transaction").filter(({ customer }) => customer === id);
    return pageOf(adjustments.reverse(), params, `/v1/customers/${id}/balance_transactions`);
  }),
  route("POST /v1/customers/:id/balance_transactions", adjustmentParams, (account, params, id) => {
    const customer = account.get("customer", id);
    if (params.currency !== (customer.currency ?? params.currency)) {
      throw invalid(
        `The ledgerdiff Stripe fake keeps this customer's balance in ${customer.currency} only.`,
        "currency",
      );
    }
    customer.balance += params.amount;
    return account.add<Stripe.CustomerBalanceTransaction>({
      ...nulls("checkout_session", "credit_note", "customer_account", "description", "invoice", "metadata"),
      ...params,
      ...account.stamp("cbtxn", account.timeOf(customer)),
      object: "customer_balance_transaction",
      customer: id,
      ending_balance: customer.balance,
      type: "adjustment",
    });
  }),
];
