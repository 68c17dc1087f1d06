import type Stripe from "stripe";
import { nulls } from "./account.js";
import { ApiError, invalid } from "./api-error.js";
import { count, metadata, text } from "./params.js";
import { type Implemented, readRoutes, route } from "./route.js";

const refundParams = {
  payment_intent: text,
  amount: count.optional(),
  metadata,
} satisfies Implemented<Stripe.RefundCreateParams>;

export const refundRoutes = [
  route("POST /v1/refunds", refundParams, (account, { payment_intent, ...params }) => {
    const payment = account.all("invoice_payment").find((one) => one.payment.payment_intent === payment_intent);
    if (!payment) {
      const details = { code: "resource_missing", param: "payment_intent" };
      throw new ApiError(400, `No such payment_intent: '${payment_intent}'`, details);
    }
    const earlier = account.all("refund").filter((refund) => refund.payment_intent === payment_intent);
    const left = earlier.reduce((rest, refund) => rest - refund.amount, payment.amount_requested);
    if (left === 0) throw new ApiError(400, "The payment is already refunded.", { code: "charge_already_refunded" });
    const amount = params.amount ?? left;
    if (amount < 1 || amount > left) throw invalid(`The refund must be from 1 to the ${left} that is left.`, "amount");
    const refund = account.add<Stripe.Refund>({
      ...nulls("application", "balance_transaction", "charge", "customer_account", "payment_method", "reason"),
      ...nulls("receipt_number", "source_transfer_reversal", "transfer_reversal"),
      id: account.newId("re"),
      object: "refund",
      amount,
      created: account.wallTime(),
      currency: payment.currency,
      customer: account.get("invoice", payment.invoice as string).customer,
      metadata: params.metadata ?? {},
      payment_intent,
      status: "succeeded",
    });
    account.options.onMovement?.({ kind: "refund", paymentIntent: payment_intent, amount });
    account.emit("refund.created", refund);
    return refund;
  }),
  ...readRoutes("/v1/refunds", "refund", { payment_intent: text.optional() }),
  ...readRoutes("/v1/invoice_payments", "invoice_payment", { invoice: text.optional() }),
];
