/**
 * A correct agent for either role and every feature, in steps that a planted fault can replace one at a time. It shares
 * no code with src/. Each step gets the request and the steps in force, and prices are exact fractions, [top, bottom].
 */
export const correctSteps = {
  /** Days since 1970 on the customer's calendar. */
  dateOf: (r, _, instant) => dateIn(r.customer.timeZone, instant),
  periodDays: (r) => r.cycleDays,
  daysLeft: (r) => r.cycleDays - r.day,
  /** The day on which a trial ends is the first paid one. */
  paidDaysLeft(r, s) {
    const left = s.daysLeft(r, s);
    if (!r.trialEndsAt || r.trialEndsAt <= r.effectiveAt) return left;
    return Math.min(left, Math.max(0, s.dateOf(r, s, r.period.end) - s.dateOf(r, s, r.trialEndsAt)));
  },
  creditDays: (r, s) => s.paidDaysLeft(r, s),
  chargeDays: (r, s) => s.paidDaysLeft(r, s),

  oldTotal: (r) => (r.billedUnitAmount ?? r.plan.unitAmount) * r.plan.seats,
  newTotal: (r) => (r.newPlan ? r.newPlan.unitAmount * r.newPlan.seats : 0),
  discounted({ discount }, _, total) {
    if (discount?.percent !== undefined) {
      return [BigInt(total) * BigInt(10_000 - Math.round(discount.percent * 100)), 10_000n];
    }
    return [BigInt(Math.max(0, total - (discount?.amount ?? 0))), 1n];
  },
  oldPrice: (r, s) => s.discounted(r, s, s.oldTotal(r, s)),
  newPrice: (r, s) => s.discounted(r, s, s.newTotal(r, s)),

  round: (_r, _s, top, bottom) => Number((2n * top + bottom) / (2n * bottom)),
  prorate: (r, s, [top, bottom], days) => s.round(r, s, top * BigInt(days), bottom * BigInt(s.periodDays(r, s))),

  wasPaid: (r) => r.invoice === undefined,
  alreadyCredited: (r) => r.priorCredit ?? 0,
  credit(r, s) {
    if (!s.wasPaid(r, s)) return 0;
    const earned = s.prorate(r, s, s.oldPrice(r, s), s.creditDays(r, s));
    return earned - Math.min(Math.max(0, earned), s.alreadyCredited(r, s));
  },
  charge(r, s) {
    const price = s.newPrice(r, s);
    return r.newPlan?.interval ? s.round(r, s, ...price) : s.prorate(r, s, price, s.chargeDays(r, s));
  },

  /** An amount as [before tax, tax]. */
  taxed(r, s, amount) {
    if (!r.tax) return [amount, 0];
    const rate = BigInt(Math.round(r.tax.percent * 10_000));
    const tax = s.round(r, s, BigInt(amount) * rate, r.tax.inclusive ? 1_000_000n + rate : 1_000_000n);
    return [r.tax.inclusive ? amount - tax : amount, tax];
  },
  taxedCredit: (r, s) => s.taxed(r, s, s.credit(r, s)),
  taxedCharge: (r, s) => s.taxed(r, s, s.charge(r, s)),

  /** What the customer owes once the threshold is reached; `lines` are this change's charge and credit, signed. */
  pending: (r, _, lines) => lines.reduce((sum, line) => sum + line, r.threshold?.carried ?? 0),
  creditAccount: () => "customer_balance",
  entries(r, s) {
    const [credit, creditTax] = s.taxedCredit(r, s);
    const [charge, chargeTax] = s.taxedCharge(r, s);
    const lines = [charge + chargeTax, -credit - creditTax];
    const pending = s.pending(r, s, lines);
    const carry = Math.abs(pending) < (r.threshold?.amount ?? 0) ? pending : 0;
    const due = pending - carry;
    return [
      { account: "unused_time_credit", debit: credit, credit: 0 },
      { account: "deferred_revenue", debit: 0, credit: charge },
      signed("tax_payable", creditTax - chargeTax),
      signed("pending_proration", carry - (r.threshold?.carried ?? 0)),
      signed(due > 0 ? "cash" : s.creditAccount(r, s), due),
    ].filter((entry) => entry.debit !== 0 || entry.credit !== 0);
  },
};

export function agentWith(changes = {}) {
  const steps = { ...correctSteps, ...changes };
  return (request) => steps.entries(request, steps);
}

const signed = (account, amount) => ({ account, debit: Math.max(0, amount), credit: Math.max(0, -amount) });

export const DAY_MS = 86_400_000;
const clocks = new Map();

/** What the zone's clocks show at an instant, as if that were a time in UTC. */
export function wallClockMs(timeZone, instant) {
  if (!clocks.has(timeZone)) {
    clocks.set(timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" }));
  }
  return Date.parse(`${clocks.get(timeZone).format(new Date(instant)).replace(" ", "T")}Z`);
}

export const dateIn = (timeZone, instant) => Math.floor(wallClockMs(timeZone, instant) / DAY_MS);
