/**
 * Moves a subscription to another plan. Replace the body with a call to your own code.
 *
 * @param {import("ledgerdiff").ChangeRequest} request
 * @returns {import("ledgerdiff").Entry[]} Amounts are whole minor units: 2999 is $29.99.
 */
export default function switchPlan({ plan, newPlan, discount, cycleDays, day }) {
  // The day of the change has been used.
  const daysLeft = cycleDays - day;

  const prorate = ({ unitAmount, seats }) => {
    const total = BigInt(Math.max(0, unitAmount * seats - (discount?.amount ?? 0)));
    const basisPointsOff = BigInt(Math.round((discount?.percent ?? 0) * 100));
    const halves = (2n * total * (10_000n - basisPointsOff) * BigInt(daysLeft)) / (10_000n * BigInt(cycleDays));
    return Number((halves + 1n) / 2n);
  };
  const credit = prorate(plan);
  const charge = prorate(newPlan);

  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: charge },
    { account: "cash", debit: Math.max(0, charge - credit), credit: 0 },
    { account: "customer_balance", debit: 0, credit: Math.max(0, credit - charge) },
  ];
}
