/**
 * Moves a subscription to another plan. Replace the body with a call to your own code.
 *
 * @param {import("ledgerdiff").ChangeRequest} request
 * @returns {import("ledgerdiff").AgentReply} Amounts are whole minor units: 2999 is $29.99.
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

  // If your code has only one amount due, return { net }: the charge less the credit.
  return { credit: prorate(plan), charge: prorate(newPlan) };
}
