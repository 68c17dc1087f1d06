import { correctSteps as correct } from "./correct-agent.mjs";

const totalOf = (plan) => plan.unitAmount * plan.seats;

export const historyFaults = {
  "credit-at-catalogue-price": {
    causes: ["creditBasis"],
    needs: ["priceEdits"],
    steps: { oldTotal: (r) => totalOf(r.plan) },
  },
  "credit-exceeds-prorated-fee": {
    rare: true,
    needs: ["history"],
    steps: {
      creditDays(r, s) {
        const last = r.history.at(-1);
        const sameDay = last && s.dateOf(r, s, last.until) === s.dateOf(r, s, r.effectiveAt);
        return correct.creditDays(r, s) + (sameDay ? 1 : 0);
      },
    },
  },
  "prior-credit-ignored": {
    causes: ["priorCredits"],
    needs: ["priorCredits"],
    steps: { alreadyCredited: () => 0 },
  },
  "credit-targets-first-invoice": {
    needs: ["history"],
    also: ["credit-ceiling"],
    steps: { oldTotal: (r) => (r.history[0] ? totalOf(r.history[0].plan) : correct.oldTotal(r)) },
  },
  "credit-for-unpaid-invoice": {
    causes: ["unpaidInvoice"],
    needs: ["unpaidInvoices"],
    steps: { wasPaid: (r) => r.invoice?.status !== "void" },
  },
  "credit-for-voided-invoice": {
    needs: ["unpaidInvoices"],
    steps: { wasPaid: (r) => r.invoice?.status !== "open" },
  },
  "trial-ghost-credit": {
    causes: ["trial"],
    needs: ["trials"],
    steps: { paidDaysLeft: (r, s) => s.daysLeft(r, s) },
  },
  "earlier-credit-deducted-twice": {
    needs: ["priorCredits"],
    steps: { alreadyCredited: (r) => 2 * correct.alreadyCredited(r) },
  },
  "cumulative-refund-as-delta": {
    rare: true,
    needs: ["history"],
    // From the third change on, the running total of credits is taken off again.
    steps: {
      alreadyCredited: (r) =>
        r.history.length < 2 ? correct.alreadyCredited(r) : Math.ceil(totalOf(r.history[0].plan) / 2),
    },
  },
  "superseded-change-survives": {
    needs: ["history"],
    steps: {
      newTotal: (r) =>
        r.history.length > 0 && correct.newTotal(r) > 0 ? totalOf(r.history.at(-1).plan) : correct.newTotal(r),
    },
  },
  "scheduled-change-dropped": {
    needs: ["seats"],
    steps: {
      newTotal: (r) =>
        correct.newTotal(r) > 0 && r.newPlan.seats !== r.plan.seats
          ? r.plan.unitAmount * r.newPlan.seats
          : correct.newTotal(r),
    },
  },
  "return-to-earlier-plan-is-free": {
    rare: true,
    needs: ["history"],
    steps: { newTotal: (r) => (r.history.some(({ plan }) => plan.id === r.newPlan?.id) ? 0 : correct.newTotal(r)) },
  },
};
