import type { CancelRequest, Entry } from "ledgerdiff";

/**
 * A cancellation, as a support team would write it: the customer gets the day of the cancellation back, the credit
 * comes from the price list, and halves go to the even number, as their accountant asked. `switch.ts` chose otherwise
 * on all three, so comparing the two raises three questions.
 */
export default function cancel({ plan, cycleDays, day }: CancelRequest): Entry[] {
  const daysBack = cycleDays - day + 1;
  const price = plan.unitAmount * plan.seats;

  // Whole coins a day first, then the odd coins, so that no product is larger than the price itself.
  const oddCoins = price % cycleDays;
  const oddShare = oddCoins * daysBack;
  const floor = ((price - oddCoins) / cycleDays) * daysBack + Math.floor(oddShare / cycleDays);
  const twiceLeft = 2 * (oddShare % cycleDays);
  const credit = twiceLeft > cycleDays || (twiceLeft === cycleDays && floor % 2 === 1) ? floor + 1 : floor;

  if (credit === 0) return [];
  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "customer_balance", debit: 0, credit },
  ];
}
