import { planTotal } from "../cases/case.js";
import type { AgentRequest, Role } from "../cases/request.js";
import type { Policy } from "./dimensions.js";
import { type Share, shareLeft } from "./share.js";
import { type Terms, termsOf } from "./terms.js";
import { applyThreshold } from "./threshold.js";
import { startsNewPeriod, waitsForPeriodEnd } from "./timing.js";
import { Working, type WorkingLine } from "./working.js";

/** What a change comes to, in minor units. `credit` and `charge` are before tax. */
export interface Amounts {
  credit: number;
  charge: number;
  /** Tax on the charge, less tax on the credit. */
  tax: number;
  /** What `pending_proration` holds afterwards. */
  carried: number;
}

type Source = Terms["source"];

export function amountsUnder(policy: Policy, request: AgentRequest): Amounts {
  return prorate(new Working(policy), termsOf(request), request.operation === "cancel" ? "cancellation" : "proration");
}

/** The arithmetic of one case, line by line. */
export function workingOf(policy: Policy, terms: Terms, role: Role): WorkingLine[] {
  const lines: WorkingLine[] = [];
  prorate(new Working(policy, undefined, lines), terms, role);
  return lines;
}

/** The one model of proration: every policy is a way through this function. */
export function prorate(working: Working, terms: Terms, role: Role): Amounts {
  const { source } = terms;
  const newTotal = role === "proration" && source.newPlan ? planTotal(source.newPlan) : 0;
  const amounts = { credit: 0, charge: 0, tax: 0, carried: source.threshold?.carried ?? 0 };
  if (waitsForPeriodEnd(working.policy.timing, planTotal(source.plan), newTotal)) {
    working.note("The change waits for the end of the period, so the credit is", 0);
    return amounts;
  }
  const credits = working.policy.settlement !== "none";
  if (!credits) working.note("Unused time is not credited, so the credit is", 0);
  if (credits || newTotal > 0) prorateLines(working, terms, credits, newTotal, amounts);
  if (amounts.credit > amounts.charge && working.policy.excessCredit === "forfeited")
    amounts.credit = working.note("Held to the charge, the credit is", amounts.charge);
  if (source.tax) applyTax(working, source.tax, amounts);
  if (source.threshold) amounts.carried = carry(working, source.threshold, amounts);
  return amounts;
}

/** Prices are kept as multiples of 1/per, so that a percentage off stays exact. */
const perOf = ({ discount }: Source) =>
  discount && "percent" in discount ? (Number.isInteger(discount.percent) ? 100 : 10_000) : 1;

const billedTotal = ({ plan, billedUnitAmount = plan.unitAmount }: Pick<Source, "plan" | "billedUnitAmount">) =>
  billedUnitAmount * plan.seats;

function prorateLines(working: Working, terms: Terms, credits: boolean, newTotal: number, amounts: Amounts): void {
  const { source, newSpans } = terms;
  const per = perOf(source);
  const basis = basisOf(working, terms);
  const part = credits && basis === "invoiced" ? terms.invoicedPart : undefined;
  let share = billedShare(working, part ?? terms);

  let price = 0;
  let earned = 0;
  if (credits) {
    const total = basis === "paid" ? billedTotal(source) : planTotal(source.plan);
    if (basis === "invoiced") price = working.note("The amount invoiced is", source.invoiced?.amount ?? 0) * per;
    else price = basis === "list" ? total * per : discounted(working, source, total, per, source.plan.seats);
    earned = line(working, "Credit", source, price, per, source.plan.seats, share);
    amounts.credit = limitCredit(working, source, earned, basis);
  }
  if (newTotal === 0) return;
  if (part) share = billedShare(working, terms);

  const atList = basis === "list" && working.policy.chargeBasis === "like-credit";
  const seats = source.newPlan?.seats ?? 1;
  const newPrice = atList ? newTotal * per : discounted(working, source, newTotal, per, seats);
  const restarts = !newSpans && startsNewPeriod(working.policy.newPeriod, planTotal(source.plan), newTotal);
  const newPeriod = newSpans && working.policy.intervalChange;
  if (restarts || newPeriod === "restart") {
    amounts.charge = working.round("Charge for a whole new period", newPrice, per, 1, 1, working.policy.rounding);
  } else if (newSpans && newPeriod && newPeriod !== "old-period") {
    amounts.charge = line(working, "Charge", source, newPrice, per, seats, shareLeft(working, newSpans[newPeriod]));
  } else if (credits && !part && working.policy.roundAt === "net") {
    const net = lastRounding(working, "Difference", source, newPrice - price, per, share.left, share.of);
    amounts.charge = working.note("The credit plus the difference makes the charge", earned + net);
  } else {
    amounts.charge = line(working, "Charge", source, newPrice, per, seats, share);
  }
}

/** It is read only where the bases differ. With no invoice in the case, what was invoiced is what was paid. */
function basisOf({ policy }: Working, { source, invoicedPart }: Terms): Policy["creditBasis"] {
  const { discount, billedUnitAmount, invoiced } = source;
  const differs = invoiced && (invoicedPart || invoiced.amount !== planTotal(source.plan));
  const basis = discount || billedUnitAmount !== undefined || differs ? policy.creditBasis : "paid";
  return basis === "invoiced" && !invoiced ? "paid" : basis;
}

function billedShare(working: Working, { span, afterTrial }: Pick<Terms, "span" | "afterTrial">): Share {
  let share = shareLeft(working, span);
  if (afterTrial && working.policy.trial === "free") {
    working.note("Only the time after the trial counts; the trial itself earns", 0);
    const paid = afterTrial.at >= span.end ? { ...share, left: 0 } : shareLeft(working, afterTrial, true);
    if (paid.left * share.of < share.left * paid.of) share = paid;
  }
  return share.left > share.of && working.policy.cap === "period" ? { ...share, left: share.of } : share;
}

/** In multiples of 1/per. */
function discounted(working: Working, { discount }: Source, total: number, per: number, seats = 1): number {
  if (!discount) return total;
  if ("amount" in discount)
    return working.note("After the discount the price is", Math.max(0, total - discount.amount));
  const off = Math.round((discount.percent * per) / 100);
  const rounded = working.policy.discountRounding;
  if (rounded === "exact") {
    working.note("After the discount the price is", (total * (per - off)) / per);
    return total * (per - off);
  }
  if (rounded === "seat") {
    return per * seats * working.round("Discounted seat", total / seats, 1, per - off, per, working.earlyRounding());
  }
  if (rounded === "price")
    return per * working.round("Discounted price", total, 1, per - off, per, working.earlyRounding());
  return per * (total - working.round("Discount", total, 1, off, per, working.earlyRounding()));
}

function line(working: Working, what: string, source: Source, price: number, per: number, seats: number, share: Share) {
  const { left, of, perDay } = share;
  // With nothing to round no way of rounding is read, or fitting would try them all.
  if (left === 0 || price === 0) return working.round(what, price, per, left, of, "half-up");
  switch (working.policy.roundAt) {
    case "seat":
      if (seats < 2) break;
      return working.note(
        `For all seats the ${what.toLowerCase()} is`,
        seats * lastRounding(working, "One seat", source, price, per * seats, left, of),
      );
    case "daily-rate": {
      const rate = working.round("Daily rate", price, per, perDay, of, working.earlyRounding());
      return lastRounding(working, what, source, rate, 1, left, perDay);
    }
    case "fraction": {
      const whole = 10 ** Number(working.policy.fractionDigits);
      return lastRounding(working, what, source, price, per, working.roundShare(whole, left, of), whole);
    }
  }
  return lastRounding(working, what, source, price, per, left, of);
}

function lastRounding(
  working: Working,
  what: string,
  source: Source,
  price: number,
  per: number,
  left: number,
  of: number,
) {
  const rounding = working.policy.rounding;
  if (source.currencyDecimals === 0 || working.policy.roundTo === "minor") {
    return working.round(what, price, per, left, of, rounding);
  }
  const unit = 10 ** source.currencyDecimals;
  const whole = new Working(working.policy).round(what, price, per * unit, left, of, rounding);
  return working.note(`${what}, rounded to whole units, is`, whole * unit);
}

function limitCredit(working: Working, source: Source, earned: number, basis: Policy["creditBasis"]): number {
  if (earned === 0) return 0;
  if (source.invoice) {
    const unpaid = working.policy.unpaidInvoice;
    const withheld = unpaid === "no-credit" || (unpaid === "open-only" && source.invoice.status === "void");
    if (withheld) return working.note("The invoice was not paid, so the credit is", 0);
  }
  let credit = earned;
  const { policy } = working;
  const billed = source.invoiced?.amount;
  if (billed !== undefined && credit > billed && policy.cap === "invoiced")
    credit = working.note("Capped at the amount invoiced, the credit is", billed);
  if (
    exceedsPaid(policy, source, credit) &&
    (policy.cap === "paid" || (policy.cap === "invoiced" && billed === undefined))
  )
    credit = working.note("Capped at what was paid, the credit is", invoiced(working, source));
  const prior = source.priorCredit ?? 0;
  const treatment = prior > 0 ? policy.priorCredits : "ignore";
  if (treatment === "ignore") return credit;
  if (treatment === "subtract") credit -= prior;
  else if (billed !== undefined && (basis === "invoiced" || policy.cap === "invoiced"))
    credit = Math.min(credit, billed - prior);
  else if (exceedsPaid(policy, source, credit + prior)) credit = invoiced(working, source) - prior;
  return working.note("After the earlier credit notes the credit is", Math.max(0, credit));
}

/** Rounding a discount moves an invoice by a unit a seat at most. Further off it is not read, or fitting would try every way. */
function exceedsPaid(policy: Policy, source: Source, amount: number): boolean {
  const excess = amount - paidFor(source);
  return Math.abs(excess) > source.plan.seats ? excess > 0 : amount > invoiced(new Working(policy), source);
}

/** What the period's invoice came to before tax, with its discount rounded as the policy rounds it. */
function invoiced(working: Working, source: Source): number {
  const per = perOf(source);
  if (per === 1 || working.policy.discountRounding === "exact") return paidFor(source);
  return discounted(working, source, billedTotal(source), per, source.plan.seats) / per;
}

/** What the period's invoice came to before tax, to the nearest unit, where no policy says how a discount is rounded. */
export function paidFor(source: Pick<Source, "discount" | "plan" | "billedUnitAmount">): number {
  const { discount } = source;
  const billed = billedTotal(source);
  if (!discount) return billed;
  return "amount" in discount
    ? Math.max(0, billed - discount.amount)
    : Math.round((billed * (100 - discount.percent)) / 100);
}

function applyTax(working: Working, { percent, inclusive }: NonNullable<Source["tax"]>, amounts: Amounts): void {
  const method = working.policy.tax;
  if (method === "none") return;
  const per = Number.isInteger(percent) ? 100 : 1e6;
  const rate = Math.round((percent * per) / 100);
  const taxOn = (what: string, amount: number) =>
    amount && working.round(what, amount, 1, rate, inclusive ? per + rate : per, working.policy.rounding);
  if (method === "net" && !inclusive) {
    amounts.tax = taxOn("Tax on the difference", amounts.charge - amounts.credit);
    return;
  }
  const [onCredit, onCharge] = [taxOn("Tax on the credit", amounts.credit), taxOn("Tax on the charge", amounts.charge)];
  amounts.tax = onCharge - onCredit;
  if (!inclusive) return;
  amounts.credit = working.note("Without its tax the credit is", amounts.credit - onCredit);
  amounts.charge -= onCharge;
}

function carry(
  working: Working,
  threshold: NonNullable<Source["threshold"]>,
  { charge, credit, tax }: Amounts,
): number {
  const rule = working.policy.threshold;
  if (rule === "ignored") return working.note("Still carried:", threshold.carried);
  const held = rule === "none" ? 0 : applyThreshold(charge - credit + tax, threshold.amount, threshold.carried).carry;
  return working.note("Carried to the next cycle:", rule === "carry-charges" ? Math.max(0, held) : held);
}
