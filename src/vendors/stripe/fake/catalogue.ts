import Stripe from "stripe";
import * as z from "zod";
import { nulls } from "./account.js";
import { invalid } from "./api-error.js";
import { count, currency, decimal, flag, list, mergeMetadata, metadata, text } from "./params.js";
import { type Implemented, matches, readRoutes, route } from "./route.js";

const intervalsInThreeYears = { day: 1095, week: 156, month: 36, year: 3 };
const active = { active: flag.optional() };

const archiveRoute = (path: string, kind: "product" | "price" | "tax_rate") =>
  route(`POST ${path}/:id`, { ...active, metadata }, (account, params, id) => {
    const object = account.get(kind, id);
    return Object.assign(object, params, { metadata: mergeMetadata(object.metadata, params.metadata) });
  });

const priceParams = {
  product: text,
  currency,
  unit_amount: count,
  recurring: z.strictObject({
    interval: z.enum(["day", "week", "month", "year"]),
    interval_count: count.pipe(z.int().min(1)).default(1),
    usage_type: z.enum(["licensed", "metered"]).default("licensed"),
    meter: text.optional(),
  }),
  nickname: text.optional(),
  lookup_key: text.optional(),
  metadata,
} satisfies Implemented<Stripe.PriceCreateParams>;

const couponParams = {
  percent_off: decimal.pipe(z.number().positive().max(100)).optional(),
  amount_off: count.pipe(z.int().positive()).optional(),
  currency: currency.optional(),
  duration: z.literal("forever"),
  name: text.optional(),
  metadata,
} satisfies Implemented<Stripe.CouponCreateParams>;

const taxRateParams = {
  display_name: text,
  percentage: decimal.pipe(z.number().max(100)),
  inclusive: flag,
  metadata,
} satisfies Implemented<Stripe.TaxRateCreateParams>;

export const catalogueRoutes = [
  route("POST /v1/products", { name: text, metadata }, (account, params) =>
    account.add<Stripe.Product>({
      ...account.stamp("prod"),
      ...nulls("description", "package_dimensions", "shippable", "tax_details", "url"),
      metadata: params.metadata ?? {},
      object: "product",
      active: true,
      images: [],
      marketing_features: [],
      name: params.name,
      type: "service",
      updated: account.wallTime(),
    }),
  ),
  ...readRoutes("/v1/products", "product", active),
  archiveRoute("/v1/products", "product"),

  route("POST /v1/prices", priceParams, (account, { recurring, ...params }) => {
    if (recurring.interval_count > intervalsInThreeYears[recurring.interval]) {
      throw invalid("A price bills at least once every three years.", "recurring[interval_count]");
    }
    if (recurring.usage_type === "metered") account.get("billing.meter", recurring.meter ?? "", "recurring[meter]");
    account.get("product", params.product, "product");
    return account.add<Stripe.Price>({
      ...nulls("custom_unit_amount", "lookup_key", "nickname", "tiers_mode", "transform_quantity"),
      metadata: {},
      ...params,
      ...account.stamp("price"),
      object: "price",
      active: true,
      billing_scheme: "per_unit",
      recurring: { meter: null, trial_period_days: null, ...recurring },
      tax_behavior: "unspecified",
      type: "recurring",
      unit_amount_decimal: Stripe.Decimal.from(params.unit_amount),
    });
  }),
  ...readRoutes(
    "/v1/prices",
    "price",
    { ...active, product: text.optional(), lookup_keys: list(text).optional() },
    (price, params) =>
      matches(price.active, params.active) &&
      matches(price.product, params.product) &&
      (params.lookup_keys?.includes(price.lookup_key ?? "") ?? true),
  ),
  archiveRoute("/v1/prices", "price"),

  route("POST /v1/coupons", couponParams, (account, params) => {
    if (params.percent_off ? params.amount_off : !(params.amount_off && params.currency)) {
      throw invalid("A coupon takes either percent_off, or amount_off with a currency.");
    }
    return account.add<Stripe.Coupon>({
      ...nulls("amount_off", "currency", "duration_in_months", "max_redemptions", "name", "percent_off", "redeem_by"),
      metadata: {},
      ...params,
      ...account.stamp("coupon"),
      object: "coupon",
      times_redeemed: 0,
      valid: true,
    });
  }),
  ...readRoutes("/v1/coupons", "coupon", {}),
  route("DELETE /v1/coupons/:id", {}, (account, _, id) => account.remove(account.get("coupon", id))),

  route("POST /v1/tax_rates", taxRateParams, (account, params) =>
    account.add<Stripe.TaxRate>({
      ...nulls("country", "description", "effective_percentage", "flat_amount", "jurisdiction", "jurisdiction_level"),
      ...nulls("rate_type", "state", "tax_type"),
      metadata: {},
      ...params,
      ...account.stamp("txr"),
      object: "tax_rate",
      active: true,
    }),
  ),
  ...readRoutes("/v1/tax_rates", "tax_rate", active),
  archiveRoute("/v1/tax_rates", "tax_rate"),
];
