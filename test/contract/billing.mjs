// Billing code as a user would write it from the public contract alone. It shares nothing with ledgerdiff.

const debit = (account, amount) => ({ account, debit: amount, credit: 0 });
const credit = (account, amount) => ({ account, debit: 0, credit: amount });

function exactShare({ cycleDays, day, discount }, plan, { effectiveDay = "used", rounding = "half-up" }) {
  const total = Math.max(0, plan.unitAmount * plan.seats - (discount?.amount ?? 0));
  const daysLeft = cycleDays - day + (effectiveDay === "unused" ? 1 : 0);
  const share = BigInt(total) * BigInt((100 - (discount?.percent ?? 0)) * daysLeft);
  const whole = BigInt(100 * cycleDays);
  return Number((share + (rounding === "half-up" ? whole / 2n : 0n)) / whole);
}

export function floatShare({ cycleDays, day, discount }, plan, { effectiveDay = "used" }) {
  const total = Math.max(0, plan.unitAmount * plan.seats - (discount?.amount ?? 0));
  const daysLeft = cycleDays - day + (effectiveDay === "unused" ? 1 : 0);
  return Math.round(total * (1 - (discount?.percent ?? 0) / 100) * (daysLeft / cycleDays));
}

/** An agent for either role. `adjust` changes its credit or charge: a house rule, or a bug. */
export function agent({ share = exactShare, adjust, ...policy } = {}) {
  return (request) => {
    const amounts = {
      credit: share(request, request.plan, policy),
      charge: request.newPlan ? share(request, request.newPlan, policy) : 0,
    };
    Object.assign(amounts, adjust?.(amounts, request));
    const net = amounts.charge - amounts.credit;
    return [
      debit("unused_time_credit", amounts.credit),
      credit("deferred_revenue", amounts.charge),
      net > 0 ? debit("cash", net) : credit("customer_balance", -net),
    ];
  };
}
