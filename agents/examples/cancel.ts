import type { AgentFunction, CancelRequest } from "ledgerdiff";

/** A `module` agent. Its arithmetic is in BigInt, since doubles lose a unit on large prices. */
const cancel: AgentFunction<CancelRequest> = ({ plan, discount, cycleDays, day }) => {
  const list = plan.unitAmount * plan.seats;
  const price = discount && "amount" in discount ? Math.max(0, list - discount.amount) : list;
  const basisPointsPaid = discount && "percent" in discount ? 10_000 - Math.round(discount.percent * 100) : 10_000;

  const share = BigInt(price) * BigInt(basisPointsPaid * (cycleDays - day));
  const whole = BigInt(10_000 * cycleDays);
  const credit = Number((share + whole / 2n) / whole);
  return [
    { account: "unused_time_credit", debit: credit },
    { account: "customer_balance", credit },
  ];
};

export default cancel;
