import type { ChangeRequest, Discount, Entry, Plan } from "ledgerdiff";

/** A percentage is held in parts of this, so that 12.5% or 33.33% off is exact. */
const WHOLE = 100_000_000n;

/**
 * A plan change, as a growth team would write it: the customer has used the day of the change, both plans are priced
 * after the discount, and halves round up. A credit that is left over goes to the customer's balance.
 */
export default function switchPlan(request: ChangeRequest): Entry[] {
  const credit = restOfPeriod(request.plan, request);
  const charge = restOfPeriod(request.newPlan, request);
  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: charge },
    charge >= credit
      ? { account: "cash", debit: charge - credit, credit: 0 }
      : { account: "customer_balance", debit: 0, credit: credit - charge },
  ].filter((entry) => entry.debit > 0 || entry.credit > 0);
}

function restOfPeriod(plan: Plan, { cycleDays, day, discount }: ChangeRequest): number {
  const numerator = discounted(BigInt(plan.unitAmount) * BigInt(plan.seats), discount) * BigInt(cycleDays - day);
  const denominator = WHOLE * BigInt(cycleDays);
  return Number((2n * numerator + denominator) / (2n * denominator));
}

/** In parts of `WHOLE`: nothing is rounded until the price has been prorated. */
function discounted(price: bigint, discount: Discount | undefined): bigint {
  if (!discount) return price * WHOLE;
  if ("percent" in discount) return price * (WHOLE - BigInt(Math.round(discount.percent * 1_000_000)));
  return price > discount.amount ? (price - BigInt(discount.amount)) * WHOLE : 0n;
}
