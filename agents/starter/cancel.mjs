/**
 * Cancels a subscription. Replace the body with a call to your own code.
 *
 * @param {import("ledgerdiff").CancelRequest} request
 * @returns {import("ledgerdiff").AgentReply} Amounts are whole minor units: 2999 is $29.99.
 */
export default function cancel({ plan, discount, cycleDays, day }) {
  // The day of the cancellation is given back.
  const daysLeft = cycleDays - day + 1;

  // BigInt keeps large prices exact. A percentage is counted in hundredths, so that 12.5% is a whole number.
  const price = Math.max(0, plan.unitAmount * plan.seats - (discount?.amount ?? 0));
  const sharePaid = 10_000 - Math.round((discount?.percent ?? 0) * 100);
  const numerator = BigInt(price) * BigInt(sharePaid * daysLeft);
  const denominator = BigInt(10_000 * cycleDays);
  const credit = Number((numerator + denominator / 2n) / denominator);

  return { credit };
}
