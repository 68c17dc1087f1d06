import * as z from "zod";
import { parseInstant } from "../../billing/instant.js";
import { scale } from "../../billing/rounding.js";
import { amountSchema } from "../amounts.js";
import { derivedFeature } from "./define.js";
import type { Discounted } from "./discounts.js";

type Subject = Discounted & { trialEndsAt?: string; billedUnitAmount?: number; priorCredit?: number };

/** An end that a user leaves out is empty until `complete` fills it in. */
const schema = z.strictObject({ amount: amountSchema, from: z.string().default(""), to: z.string().default("") });

/** What the current plan was invoiced at, after its discount and before credit notes or added tax, and for which span. */
export const invoicedAmounts = derivedFeature("invoiced", schema, {
  label: "invoiced amounts",
  columns: {
    "invoiced.amount": { kind: "amount" },
    "invoiced.from": { kind: "instant" },
    "invoiced.to": { kind: "instant" },
  },
  derive: invoicedFor,
  dependsOn: (c: Subject) => [
    c.period,
    c.plan.unitAmount,
    c.plan.seats,
    c.billedUnitAmount,
    c.discount,
    paidFrom(c),
    isAllTrial(c),
  ],
  // Credit notes can't have given back more than was invoiced.
  adjustOthers(c: Subject & { invoiced?: { amount: number } }) {
    if (!c.invoiced || c.priorCredit === undefined || c.priorCredit <= c.invoiced.amount) return;
    if (c.invoiced.amount > 0) c.priorCredit = c.invoiced.amount;
    else delete c.priorCredit;
  },
  complete(c: Subject & { invoiced?: z.output<typeof schema> }, isDated) {
    if (!c.invoiced) return;
    const from = c.invoiced.from || paidFrom(c);
    c.invoiced = { amount: c.invoiced.amount, from, to: c.invoiced.to || c.period.end };
    if (!isDated && isUnbilledAtChange(c, from) && isAfter(c.period.end, from)) c.effectiveAt = from;
  },
  problem(c) {
    if (!c.invoiced) return undefined;
    const [{ from, to }, { start, end }] = [c.invoiced, c.period];
    if (to !== end) return `runs to ${to}. It must run to the period's end, ${end}: correct "to", or leave it out.`;
    if (isAfter(start, from) || !isAfter(end, from))
      return `runs from ${from}. It must begin in the period: from ${start} to before ${end}.`;
    if (isUnbilledAtChange(c, from))
      return `runs from ${from}, after the change at ${c.effectiveAt}. Give the invoice that covers the change, or trialEndsAt.`;
    return undefined;
  },
  facts: ({ invoiced }, { money, local }) => ({
    Invoiced: invoiced && `${money(invoiced.amount)} for ${local(invoiced.from)} to ${local(invoiced.to)}`,
  }),
});

const isAfter = (one: string, other: string) => Date.parse(one) > Date.parse(other);

const isUnbilledAtChange = ({ effectiveAt, trialEndsAt = effectiveAt }: Subject, from: string) =>
  isAfter(from, effectiveAt) && isAfter(from, trialEndsAt);

const isAllTrial = ({ trialEndsAt, period }: Subject) => trialEndsAt !== undefined && !isAfter(period.end, trialEndsAt);

/** A trial that fills the period leaves an invoice of nothing for all of it, so that the span is never empty. */
function paidFrom(subject: Subject): string {
  const { history, period, trialEndsAt } = subject;
  const held = history.at(-1)?.until ?? period.start;
  return trialEndsAt && !isAllTrial(subject) && isAfter(trialEndsAt, held) ? trialEndsAt : held;
}

/** The billed price less the discount, times the span's share of the period's seconds, rounded once with halves up. */
function invoicedFor(subject: Subject): z.output<typeof schema> {
  const { plan, period, discount, billedUnitAmount = plan.unitAmount } = subject;
  const from = paidFrom(subject);
  const end = parseInstant(period.end);
  const price = Math.max(0, billedUnitAmount * plan.seats - (discount && "amount" in discount ? discount.amount : 0));
  const basisPoints = 10_000 - (discount && "percent" in discount ? Math.round(discount.percent * 100) : 0);
  const seconds = isAllTrial(subject) ? 0 : end - parseInstant(from);
  const amount = scale(price, basisPoints * seconds, 10_000 * (end - parseInstant(period.start)), "half-up");
  return { amount, from, to: period.end };
}
