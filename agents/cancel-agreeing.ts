import type { CancelRequest, Entry } from "ledgerdiff";

/**
 * A cancellation with the policy of `switch.ts` and none of its arithmetic. It works from the other end: what the
 * customer paid, less what they used.
 */
export default function cancel({ plan, discount, cycleDays, day }: CancelRequest): Entry[] {
  let paid = BigInt(plan.unitAmount * plan.seats);
  let per = 1n;
  if (discount && "amount" in discount) {
    paid = BigInt(Math.max(0, Number(paid) - discount.amount));
  } else if (discount) {
    const [units = "", decimals = ""] = String(discount.percent).split(".");
    per = 100n * 10n ** BigInt(decimals.length);
    paid *= per - BigInt(units + decimals);
  }

  const unused = paid * BigInt(cycleDays) - paid * BigInt(day);
  const coin = per * BigInt(cycleDays);
  const leftOver = unused % coin;
  const credit = Number(unused / coin) + (leftOver >= coin - leftOver ? 1 : 0);

  if (credit === 0) return [];
  return [
    { account: "customer_balance", debit: 0, credit },
    { account: "unused_time_credit", debit: credit, credit: 0 },
  ];
}
