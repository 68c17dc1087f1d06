import type { DurableState } from "../../../world/trace.js";
import { withPlainIds } from "../fake/account.js";
import { subscriptionIdOf } from "../fake/billing.js";
import type { Seeded } from "../seeded.js";
import { grantFor, receiptFor } from "./endpoint.js";
import { BY_POLICY, type FailedPaymentPolicy, failedPaymentPolicies, type Story } from "./stories.js";

/** Holds what a consumer ended with to what happened at Stripe. Converging on the wrong state would pass all else. */
export function judgeConsumer(
  seeded: Seeded,
  story: Story,
  policy: FailedPaymentPolicy,
  state: DurableState,
): string | true {
  const byPolicy = story.access === BY_POLICY;
  const access = story.access === BY_POLICY ? failedPaymentPolicies[policy] : story.access;
  if (state.access !== access) {
    const rule = byPolicy ? ` Under the policy "${policy}" it` : " It";
    return `Access is to ${state.access ?? "nothing"}, and Stripe has the subscription ${seeded.words()}.${rule} should be to ${access ?? "nothing"}.`;
  }
  const times = (kind: string) => state.notifications.filter((one) => one.kind === kind).length;
  for (const invoice of seeded.fake.account.all("invoice")) {
    const related = subscriptionIdOf(invoice) === seeded.stage.subscription.id;
    const paid = invoice.status === "paid";
    const name = `${withPlainIds(invoice.id)}, ${paid ? "a paid" : "an unpaid"} invoice for ${invoice.total},`;
    const [receipts, grants] = [times(receiptFor(invoice.id)), times(grantFor(invoice.id))];
    if (grants > 0 && !related) return `${name} is not the subscription's, yet it granted access.`;
    if (grants > 1) return `${name} granted access ${grants} times.`;
    // A receipt for a credit, or for another of the customer's invoices, is the business's own choice.
    const receiptsMin = related && invoice.amount_paid > 0 ? 1 : 0;
    if (receipts < receiptsMin || receipts > Number(paid)) return `${name} has ${receipts} receipts.`;
  }
  return true;
}
