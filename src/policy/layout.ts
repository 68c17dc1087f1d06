import { type Ledger, netDebit, slots } from "../billing/ledger.js";
import { type Case, planTotal } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import { type Dimension, dimensionNames, type Policy } from "./dimensions.js";
import type { Amounts } from "./model.js";

/** The dimensions that move no amount, only the accounts. They are read straight from a ledger, not fitted. */
export const layoutDimensions = ["settlement", "collection", "netting", "openInvoice"] as const;
export type LayoutDimension = (typeof layoutDimensions)[number];
export type Layout = { [D in LayoutDimension]?: Policy[D] | undefined };

/** The ruled dimensions that set amounts. `settlement` is among them, since it can withhold the credit. */
export function ruledOnAmounts(ruled: Partial<Policy>): Dimension[] {
  return dimensionNames.filter(
    (name) => ruled[name] && (name === "settlement" || !layoutDimensions.some((other) => other === name)),
  );
}

export interface Posting {
  case: Case;
  role: Role;
  ledger: Ledger;
}

export function hasCharge(role: Role, subject: Case): boolean {
  return role === "subscription" || (role === "proration" && subject.newPlan.unitAmount > 0);
}

/** With no plan to pay for, deferred revenue settles the whole credit or holds nothing. Anything else is a charge. */
function chargeForNothing(ledger: Ledger): number {
  const revenue = 0 - netDebit(ledger, slots.deferred_revenue);
  return Math.abs(revenue - ledger.credit) <= Math.abs(netDebit(ledger, slots.rounding_residual)) ? 0 : revenue;
}

/** `defers` says that the agent settles the credit in deferred revenue, which one ledger with a charge can't show. */
export function amountsIn({ case: subject, role, ledger }: Posting, defers: boolean): Amounts {
  const { credit } = ledger;
  return {
    credit,
    charge: hasCharge(role, subject)
      ? 0 - netDebit(ledger, slots.deferred_revenue) - (defers ? credit : 0)
      : chargeForNothing(ledger),
    tax: 0 - netDebit(ledger, slots.tax_payable),
    carried: (subject.threshold?.carried ?? 0) + netDebit(ledger, slots.pending_proration),
  };
}

/** The one of cash, the balance and receivables that has an amount on this side, if exactly one does. */
function onlyAccount({ totals }: Ledger, side: 0 | 1) {
  const cash = totals[slots.cash + side] !== 0;
  const balance = totals[slots.customer_balance + side] !== 0;
  const receivable = totals[slots.accounts_receivable + side] !== 0;
  if (Number(cash) + Number(balance) + Number(receivable) !== 1) return undefined;
  return cash ? "cash" : balance ? "balance" : "receivable";
}

/** What one ledger shows of the agent's layout. A dimension that this case doesn't exercise is undefined. */
export function layoutIn(posting: Posting, defers: boolean): Layout {
  const { case: subject, role, ledger } = posting;
  const charges = hasCharge(role, subject);
  const givenTo = ledger.credit > 0 ? onlyAccount(ledger, 1) : undefined;
  const takenFrom = onlyAccount(ledger, 0);
  const collection = charges ? takenFrom : undefined;
  const deferred =
    ledger.credit > 0 && (charges ? defers : netDebit(ledger, slots.deferred_revenue) === -ledger.credit);
  const onOpenInvoice = subject.invoice?.status === "open" && givenTo !== undefined && !deferred;
  const offsets = onOpenInvoice && givenTo === "receivable";
  const settledIn = givenTo === "cash" ? "refund" : givenTo;
  // Where the credit's tax, or what is carried, leaves nothing to collect, both ways of netting post the same.
  const others = netDebit(ledger, slots.tax_payable) + netDebit(ledger, slots.pending_proration);
  const charged = ledger.totals[slots.deferred_revenue + 1] ?? 0;
  const bothMove = charges && !deferred && ledger.credit > 0 && charged > Math.max(0, others);
  return {
    settlement: deferred ? "deferred-revenue" : offsets ? undefined : settledIn,
    collection,
    netting: givenTo && takenFrom && !deferred ? "gross" : bothMove && (givenTo || takenFrom) ? "net" : undefined,
    openInvoice: onOpenInvoice ? (offsets ? "offset" : "as-paid") : undefined,
  };
}

/** Whether deferred revenue holds the credit as well as the charge, judged by the charge that the credit implies. */
function seemsToDefer({ case: subject, role, ledger }: Posting): boolean | undefined {
  const price = planTotal(subject.plan);
  if (ledger.credit === 0 || price === 0) return undefined;
  const charge = hasCharge(role, subject) ? (ledger.credit * planTotal(subject.newPlan)) / price : 0;
  const distorted = subject.discount ?? subject.priorCredit ?? subject.billedUnitAmount ?? subject.newPlan.interval;
  if (charge > 0 && distorted !== undefined) return undefined;
  // In credits: about none or about one. Anything else is a case on which the credit says nothing of the charge.
  const beyondCharge = (0 - netDebit(ledger, slots.deferred_revenue) - charge) / ledger.credit;
  return Math.abs(beyondCharge) < 0.1 ? false : Math.abs(beyondCharge - 1) < 0.1 ? true : undefined;
}

function commonest<T>(values: (T | undefined)[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) if (value !== undefined) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The layout that most of an agent's ledgers show. Its answers to probes count only where the run's cases are silent. */
export function usualLayout(postings: Posting[], probes: Posting[]): { layout: Layout; defers: boolean } {
  const vote = <T>(read: (posting: Posting) => T | undefined) =>
    commonest(postings.map(read)) ?? commonest(probes.map(read));
  // One that seems to defer only beside a charge is overcharging; one that does so only without is charging for nothing.
  const seeming = [true, false].map((charges) =>
    vote((posting) => (hasCharge(posting.role, posting.case) === charges ? seemsToDefer(posting) : undefined)),
  );
  const defers = seeming.includes(true) && !seeming.includes(false);
  const votes = layoutDimensions.map((dimension) => [
    dimension,
    vote((posting) => layoutIn(posting, defers)[dimension]),
  ]);
  return { layout: Object.fromEntries(votes), defers };
}
