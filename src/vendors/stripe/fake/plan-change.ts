import type Stripe from "stripe";
import * as z from "zod";
import { prorationBehaviors } from "../../../adapters/stripe-settings.js";
import type { Account } from "./account.js";
import { invalid } from "./api-error.js";
import { editItems, inPeriod, itemParams, periodOf, recurringOf, sameInterval } from "./items.js";
import { integer, list } from "./params.js";
import {
  type Billed,
  billedAs,
  type Draft,
  isMetered,
  listTotal,
  periodAround,
  prorate,
  wholePeriod,
} from "./proration.js";
import type { Implemented } from "./route.js";

/** What an update and its preview have in common. */
export const changeParams = {
  items: list(itemParams).optional(),
  proration_behavior: z.enum(prorationBehaviors).optional(),
  proration_date: integer.optional(),
  billing_cycle_anchor: z.strictObject({ type: z.enum(["now", "unchanged"]) }).optional(),
} satisfies Implemented<Stripe.SubscriptionUpdateParams>;

type ChangeParams = z.infer<z.ZodObject<typeof changeParams>>;
type Item = Stripe.SubscriptionItem;

const licensed = (items: Item[]) => items.filter((item) => !isMetered(item));
const isFree = (items: Item[]) => items.every((item) => listTotal(item) === 0);
const isClassic = (subscription: Stripe.Subscription) => subscription.billing_mode.type === "classic";

/** The lines for one whole period of these items. */
export function planPeriod(account: Account, subscription: string, items: Item[]) {
  const coupon = account.coupons.get(subscription);
  const billed = new Map(licensed(items).map((item) => [item.id, billedAs(item, coupon, items)]));
  return { billed, drafts: [...billed].map(([id, rate]) => wholePeriod(id, rate, periodOf(items))) };
}

/** Flexible billing credits what was billed. Classic credits today's price, less the whole of a fixed coupon. */
export function creditDrafts(account: Account, subscription: Stripe.Subscription, items: Item[], at: number): Draft[] {
  return licensed(items).flatMap((item) => {
    const current = billedAs(item, account.coupons.get(subscription.id), [item]);
    const billed = isClassic(subscription) ? current : account.billed.get(item.id);
    return billed ? [prorate("credit", item.id, billed, at, periodOf([item]))] : [];
  });
}

/** What a change would do. Working it out alters nothing, so a preview and an update can't differ. */
export function planChange(account: Account, subscription: Stripe.Subscription, params: ChangeParams) {
  const now = account.timeOf(account.customerOf(subscription));
  const before = subscription.items.data;
  const period = periodOf(before);
  const at = params.proration_date ?? now;
  if (at < period.start || at > period.end) {
    throw invalid("The proration date must fall within the subscription's current period.", "proration_date");
  }
  const edited = editItems(account, subscription.id, before, params.items ?? [], now);
  const newInterval = !sameInterval(recurringOf(before), recurringOf(edited));
  const restart =
    params.billing_cycle_anchor?.type === "now" ||
    (isClassic(subscription) && (newInterval || (isFree(before) && !isFree(edited))));
  const anchor = restart ? now : subscription.billing_cycle_anchor;
  const newPeriod = restart || newInterval;
  const items = inPeriod(edited, newPeriod ? periodAround(restart ? now : at, anchor, recurringOf(edited)) : period);

  const differs = (others: Item[]) => (item: Item) =>
    newPeriod ||
    !others.some((one) => one.id === item.id && one.price === item.price && one.quantity === item.quantity);
  const prorating = params.proration_behavior !== "none";
  const credits = prorating ? creditDrafts(account, subscription, before.filter(differs(items)), at) : [];
  const invoiceNow = newPeriod || params.proration_behavior === "always_invoice";
  if (restart) {
    const { drafts, billed } = planPeriod(account, subscription.id, items);
    return { items, anchor, drafts: [...credits, ...drafts], billed, invoiceNow };
  }
  const coupon = account.coupons.get(subscription.id);
  const debited = prorating ? licensed(items).filter(differs(before)) : [];
  const billed = new Map(
    debited.map((item) => [item.id, billedAs(item, coupon, isClassic(subscription) ? [item] : items)]),
  );
  const debits = [...billed].map(([id, rate]) => prorate("debit", id, rate, at, periodOf(items)));
  return { items, anchor, drafts: [...credits, ...debits], billed, invoiceNow };
}

/** The items in their next period. */
export function nextPeriod(items: Item[], anchor: number): Item[] {
  return inPeriod(items, periodAround(periodOf(items).end, anchor, recurringOf(items)));
}

export function rememberBilled(account: Account, billed: Map<string, Billed>): void {
  for (const [item, rate] of billed) account.billed.set(item, rate);
}
