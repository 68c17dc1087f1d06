import { correctSteps as correct } from "./correct-agent.mjs";

const asNumber = ([top, bottom]) => Number(top) / Number(bottom);
const creditScaled = (applies, change) => ({
  credit: (r, s) => (applies(r) ? change(correct.credit(r, s)) : correct.credit(r, s)),
});

export const amountFaults = {
  "zero-decimal-times-100": {
    needs: ["currencies"],
    also: ["credit-ceiling"],
    steps: creditScaled(
      (r) => r.currencyDecimals === 0,
      (credit) => credit * 100,
    ),
  },
  "zero-decimal-over-100": {
    needs: ["currencies"],
    steps: creditScaled(
      (r) => r.currencyDecimals === 0,
      (credit) => Math.round(credit / 100),
    ),
  },
  "three-decimals-cut-to-two": {
    needs: ["currencies"],
    steps: creditScaled(
      (r) => r.currencyDecimals === 3,
      (credit) => credit - (credit % 10),
    ),
  },
  "processor-amount-step": {
    rare: true,
    needs: ["currencies"],
    steps: creditScaled(
      (r) => ["ISK", "HUF", "TWD", "UGX"].includes(r.customer.currency),
      (credit) => credit - (credit % 100),
    ),
  },
  "float-price-truncated": {
    oddPrice: true,
    rare: true,
    // 19.99 * 100 is 1998.9999999999998.
    steps: { oldTotal: (r) => Math.floor((r.plan.unitAmount / 100) * 100) * r.plan.seats },
  },
  "float-day-rate": {
    oddPrice: true,
    rare: true,
    causes: ["floating-point"],
    // 999 / 30 * 15 is 499.49999999999994.
    steps: { prorate: (r, _, price, days) => Math.round((asNumber(price) / r.cycleDays) * days) },
  },
  "total-overflows-32-bits": {
    rare: true,
    steps: { oldTotal: (r) => Math.min(correct.oldTotal(r), 2 ** 31 - 1) },
  },
  "integer-day-rate": {
    causes: ["roundAt"],
    also: ["rounding", "earlyRounding"],
    steps: { prorate: (r, _, [top, bottom], days) => Number(top / (bottom * BigInt(r.cycleDays))) * days },
  },
  "ratio-rounded-early": {
    causes: ["roundAt"],
    steps: {
      prorate: (r, s, [top, bottom], days) =>
        s.round(r, s, top * BigInt(s.round(r, s, 100n * BigInt(days), BigInt(r.cycleDays))), bottom * 100n),
    },
  },
  "parts-dont-sum": {
    oddPrice: true,
    causes: ["balance"],
    needs: ["tax"],
    steps: {
      entries(r, s) {
        const entries = correct.entries(r, s);
        const settled = entries.find(({ account }) => account === "customer_balance");
        if (!settled || !r.tax || r.tax.inclusive || s.newTotal(r, s) > 0) return entries;
        const unrounded = (asNumber(s.oldPrice(r, s)) * s.creditDays(r, s)) / r.cycleDays;
        settled.credit = Math.round(unrounded * (1 + r.tax.percent / 100));
        return entries;
      },
    },
  },
  "tie-rounding-mismatch": {
    rare: true,
    causes: ["rounding"],
    steps: {
      round(r, s, top, bottom) {
        const up = correct.round(r, s, top, bottom);
        return 2n * (top % bottom) === bottom && up % 2 === 1 ? up - 1 : up;
      },
    },
  },
  "credit-ignores-discount": {
    causes: ["creditBasis"],
    needs: ["discounts"],
    steps: { oldPrice: (r, s) => [BigInt(s.oldTotal(r, s)), 1n] },
  },
  "discount-eligibility-asymmetry": {
    needs: ["discounts", "history"],
    steps: { oldPrice: (r, s) => (r.history.length > 0 ? [BigInt(s.oldTotal(r, s)), 1n] : correct.oldPrice(r, s)) },
  },
  "coupon-applied-twice": {
    needs: ["discounts"],
    steps: { discounted: (r, s, total) => correct.discounted(r, s, total - (r.discount?.amount ?? 0)) },
  },
  "fixed-coupon-not-prorated": {
    needs: ["discounts"],
    steps: {
      credit(r, s) {
        if (r.discount?.amount === undefined) return correct.credit(r, s);
        return Math.max(0, correct.credit({ ...r, discount: undefined }, s) - r.discount.amount);
      },
    },
  },
  "proration-omits-tax": {
    causes: ["tax"],
    needs: ["tax"],
    steps: { taxed: (_r, _s, amount) => [amount, 0] },
  },
  "inclusive-tax-as-exclusive": {
    needs: ["tax"],
    steps: {
      taxed(r, s, amount) {
        if (!r.tax?.inclusive) return correct.taxed(r, s, amount);
        const [, tax] = correct.taxed({ tax: { ...r.tax, inclusive: false } }, s, amount);
        return [amount - tax, tax];
      },
    },
  },
  "refund-ledger-drops-tax": {
    needs: ["tax"],
    steps: { taxedCredit: (r, s) => [correct.taxedCredit(r, s)[0], 0] },
  },
  "seat-price-not-credited": {
    needs: ["seats"],
    steps: { oldTotal: (r) => (r.plan.seats > 1 && r.newPlan?.seats === 1 ? 0 : correct.oldTotal(r)) },
  },
  "tier-capacity-wrong": {
    needs: ["seats"],
    steps: {
      newTotal: (r) =>
        correct.newTotal(r) - Math.max(0, (r.newPlan?.seats ?? 0) - 10) * Math.floor((r.newPlan?.unitAmount ?? 0) / 2),
    },
  },
  "balance-credit-not-refund": {
    causes: ["settlement"],
    steps: { creditAccount: () => "cash" },
  },
  "seat-change-not-prorated": {
    rare: true,
    needs: ["seats"],
    steps: {
      entries: (r, s) =>
        r.newPlan?.unitAmount === r.plan.unitAmount && r.newPlan.seats !== r.plan.seats ? [] : correct.entries(r, s),
    },
  },
  "credit-at-new-price": {
    also: ["credit-ceiling"],
    steps: { oldTotal: (r, s) => s.newTotal(r, s) },
  },
  "carry-never-billed": {
    // The ledger balances, and what was carried stays in it for ever.
    causes: ["carry", "unexplained"],
    needs: ["threshold"],
    steps: {
      entries: (r, s) => correct.entries({ ...r, threshold: r.threshold && { ...r.threshold, carried: 0 } }, s),
    },
  },
  // The two faulty versions of the published threshold fixtures.
  "carry-dropped": {
    causes: ["balance", "carry"],
    needs: ["threshold"],
    steps: { pending: (_r, _s, [charge, credit]) => charge + credit },
  },
  "carry-ignores-credits": {
    causes: ["balance", "carry"],
    needs: ["threshold"],
    steps: { pending: (r, s, lines) => correct.pending(r, s, r.threshold ? lines.filter((line) => line > 0) : lines) },
  },
};
