import type Stripe from "stripe";
import * as z from "zod";
import type { Account } from "./account.js";
import { invalid } from "./api-error.js";
import { count, text } from "./params.js";
import { billedAs, type Draft, isMetered, type Period, wholePeriod } from "./proration.js";
import { type Implemented, readRoutes, route } from "./route.js";

const meterParams = {
  display_name: text,
  event_name: text,
  default_aggregation: z.strictObject({ formula: z.literal("sum") }),
} satisfies Implemented<Stripe.Billing.MeterCreateParams>;

const eventParams = { event_name: text, payload: z.strictObject({ stripe_customer_id: text, value: count }) };

const usageKey = (customer: unknown, meter: unknown) => `${customer} ${meter}`;

/** Usage is billed in full when its period ends, and never prorated. */
export function usageDrafts(account: Account, subscription: Stripe.Subscription, period: Period): Draft[] {
  const coupon = account.coupons.get(subscription.id);
  return subscription.items.data.filter(isMetered).flatMap((item) => {
    const quantity = account.usage.get(usageKey(subscription.customer, item.price.recurring?.meter));
    const billed = billedAs({ ...item, quantity }, coupon?.percent_off ? coupon : undefined, []);
    return quantity ? [wholePeriod(item.id, billed, period)] : [];
  });
}

export function clearUsage(account: Account, subscription: Stripe.Subscription): void {
  for (const item of subscription.items.data) {
    account.usage.delete(usageKey(subscription.customer, item.price.recurring?.meter));
  }
}

export const meterRoutes = [
  route("POST /v1/billing/meters", meterParams, (account, params) =>
    account.add<Stripe.Billing.Meter>({
      ...params,
      ...account.stamp("mtr"),
      object: "billing.meter",
      customer_mapping: { event_payload_key: "stripe_customer_id", type: "by_id" },
      event_time_window: null,
      status: "active",
      status_transitions: { deactivated_at: null },
      updated: account.wallTime(),
      value_settings: { event_payload_key: "value" },
    }),
  ),
  ...readRoutes("/v1/billing/meters", "billing.meter", { status: text.optional() }),
  route("POST /v1/billing/meters/:id/deactivate", {}, (account, _, id) =>
    Object.assign(account.get("billing.meter", id), {
      status: "inactive",
      status_transitions: { deactivated_at: account.wallTime() },
    }),
  ),
  route("POST /v1/billing/meter_events", eventParams, (account, { event_name, payload }): Stripe.Billing.MeterEvent => {
    const meter = account.all("billing.meter").find((one) => one.event_name === event_name && one.status === "active");
    if (!meter) throw invalid(`No active meter counts ${event_name}.`, "event_name");
    const customer = account.get("customer", payload.stripe_customer_id, "payload[stripe_customer_id]");
    const key = usageKey(customer.id, meter.id);
    account.usage.set(key, (account.usage.get(key) ?? 0) + payload.value);
    return {
      object: "billing.meter_event",
      created: account.wallTime(),
      event_name,
      identifier: account.newId("usage"),
      livemode: false,
      payload: { ...payload, value: String(payload.value) },
      timestamp: account.timeOf(customer),
    };
  }),
];
