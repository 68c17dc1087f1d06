// Wraps an existing function. Only field names change here: chart.json explains its accounts and decimal amounts.
import { closeSubscription } from "./billing.cjs";

export function cancel({ plan, discount, cycleDays, day, currencyDecimals }) {
  const decimal = (amount) => (amount / 10 ** currencyDecimals).toFixed(currencyDecimals);
  const { journal } = closeSubscription({
    unit_price: decimal(plan.unitAmount),
    quantity: plan.seats,
    coupon: { amount_off: decimal(discount?.amount ?? 0), percent_off: String(discount?.percent ?? 0) },
    term_days: cycleDays,
    days_served: day,
    precision: currencyDecimals,
  });
  return journal.map(({ gl_code, type, amount }) => ({
    account: gl_code,
    [type === "DR" ? "debit" : "credit"]: amount,
  }));
}

export default cancel;
