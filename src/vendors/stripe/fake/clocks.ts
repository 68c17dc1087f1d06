import type Stripe from "stripe";
import type { Account } from "./account.js";
import { invalid } from "./api-error.js";
import {
  alter,
  createInvoice,
  discountsAfter,
  hasEnded,
  invoiceWith,
  isInArrears,
  issue,
  leaveAsDraft,
  pendingDrafts,
  subscriptionOf,
  voidInvoice,
} from "./billing.js";
import { end } from "./cancel.js";
import { couponOf, discountEndOf } from "./discounts.js";
import type { Billing } from "./invoice.js";
import { itemList, periodOf, recurringOf } from "./items.js";
import { clearUsage } from "./meters.js";
import { instant, text } from "./params.js";
import { isTrialing, planRenewal, rememberDebits } from "./periods.js";
import { afterIntervals } from "./proration.js";
import { refuseWhileAdvancing } from "./rate-limits.js";
import { readRoutes, route } from "./route.js";
import { advanceSchedule, nextTerms } from "./schedules.js";
import { INCOMPLETE_SECONDS, latestInvoice } from "./subscriptions.js";

type Clock = Stripe.TestHelpers.TestClock;

const PATH = "/v1/test_helpers/test_clocks";
const KIND = "test_helpers.test_clock";
const CLOCK_LIFE_SECONDS = 30 * 86_400;

/** Called before each request, so that an advance ends without a timer. */
export function finishAdvances(account: Account): void {
  for (const [id, readyAtMs] of account.readyAtMs) {
    if (readyAtMs > performance.now()) continue;
    account.readyAtMs.delete(id);
    const clock = account.get(KIND, id);
    const target = clock.status_details.advancing?.target_frozen_time as number;
    for (let next = nextDue(account, clock); next && next.at <= target; next = nextDue(account, clock)) {
      clock.frozen_time = next.at;
      next.happen();
    }
    Object.assign(clock, { frozen_time: target, status: "ready", status_details: {} });
  }
}

const running = (account: Account, clock: Clock) =>
  account.all("subscription").filter((subscription) => subscription.test_clock === clock.id && !hasEnded(subscription));

/** The first thing that the passing of time will do on this clock. */
function nextDue(account: Account, clock: Clock) {
  const due: { at: number; happen(): void }[] = [];
  for (const invoice of account.all("invoice")) {
    if (invoice.test_clock !== clock.id || !invoice.automatically_finalizes_at) continue;
    // A draft that was held past its hour, and then let go, is due at once.
    const at = Math.max(invoice.automatically_finalizes_at, clock.frozen_time);
    due.push({ at, happen: () => issueDraft(account, invoice) });
  }
  for (const subscription of running(account, clock)) {
    const expire = () => voidInvoice(account, latestInvoice(account, subscription));
    if (subscription.status === "incomplete")
      due.push({ at: subscription.created + INCOMPLETE_SECONDS, happen: expire });
    if (subscription.pending_update) {
      const happen = () => {
        expire();
        account.emit("customer.subscription.pending_update_expired", subscription);
      };
      due.push({ at: subscription.pending_update.expires_at, happen });
    }
    const discountEnd = discountEndOf(account, subscription);
    if (discountEnd) due.push({ at: discountEnd, happen: () => alter(account, subscription, { discounts: [] }) });
    due.push({ at: periodOf(subscription.items.data).end, happen: () => endPeriod(account, subscription) });
  }
  return due.sort((a, b) => a.at - b.at)[0];
}

export function issueDraft(account: Account, invoice: Stripe.Invoice): void {
  issue(account, invoice);
  const subscription = subscriptionOf(account, invoice);
  if (subscription && isInArrears(invoice) && !hasEnded(subscription))
    alter(account, subscription, { status: "past_due" });
}

function endPeriod(account: Account, subscription: Stripe.Subscription): void {
  if (subscription.cancel_at_period_end) {
    end(account, subscription, { invoice_now: true }, subscription.canceled_at as number);
    return;
  }
  const customer = account.customerOf(subscription);
  const next = nextTerms(account, subscription);
  const { discounts } = next;
  const { items, anchor, debits, usage } = planRenewal(account, subscription, next.items, couponOf(account, next));
  const billing: Billing = { customer, subscription: { ...subscription, discounts }, reason: "subscription_cycle" };
  const drafts = invoiceWith([...debits, ...usage], pendingDrafts(account, billing));
  const invoice = createInvoice(account, billing, drafts, leaveAsDraft);
  clearUsage(account, subscription);
  rememberDebits(account, debits);
  alter(account, subscription, {
    billing_cycle_anchor: anchor,
    discounts: discountsAfter(account, invoice),
    items: itemList(subscription.id, items),
    latest_invoice: invoice.id,
    status: isTrialing(subscription) ? "active" : subscription.status,
  });
  advanceSchedule(account, subscription, invoice.created);
}

function readyClock(account: Account, id: string): Clock {
  refuseWhileAdvancing(account, id);
  return account.get(KIND, id);
}

export const clockRoutes = [
  route(`POST ${PATH}`, { frozen_time: instant, name: text.optional() }, (account, { frozen_time, name = null }) =>
    account.add<Clock>({
      ...account.stamp("clock"),
      object: KIND,
      deletes_after: account.wallTime() + CLOCK_LIFE_SECONDS,
      frozen_time,
      name,
      status: "ready",
      status_details: {},
    }),
  ),
  route(`POST ${PATH}/:id/advance`, { frozen_time: instant }, (account, { frozen_time }, id) => {
    const clock = readyClock(account, id);
    const limits = running(account, clock).map(({ items }) =>
      afterIntervals(clock.frozen_time, recurringOf(items.data), 2),
    );
    if (frozen_time <= clock.frozen_time || frozen_time > Math.min(...limits)) {
      throw invalid(
        "A test clock moves forward, by at most two intervals of its shortest subscription.",
        "frozen_time",
      );
    }
    account.readyAtMs.set(id, performance.now() + (account.options.advanceMs ?? 0));
    return Object.assign(clock, {
      status: "advancing",
      status_details: { advancing: { target_frozen_time: frozen_time } },
    });
  }),
  route(`DELETE ${PATH}/:id`, {}, (account, _, id) => {
    const clock = readyClock(account, id);
    for (const kind of ["invoiceitem", "invoice", "subscription_schedule", "subscription", "customer"] as const) {
      for (const object of account.all(kind).filter(({ test_clock }) => test_clock === id)) {
        account.pendingDrafts.delete(object.id);
        account.lines.delete(object.id);
        account.remove(object);
      }
    }
    return account.remove(clock);
  }),
  ...readRoutes(PATH, KIND, {}),
];
