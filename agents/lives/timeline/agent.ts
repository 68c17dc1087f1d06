import type { LifeReply, LifeRequest } from "ledgerdiff";
import { Calendar } from "./calendar.js";
import { feeInvoices } from "./fees.js";
import { Timeline } from "./spans.js";
import { usageInvoices } from "./usage.js";

/**
 * A subscription, as a finance team would write it: first a timeline of what the customer had and when, then an invoice
 * for each difference along it. Time is counted in calendar days, a billing day that February cut short stays short,
 * and only a reactivation withdraws a cancellation. `../stepwise/agent.ts` chose otherwise on all three, so comparing
 * the two raises three questions. It also finds the bug that is planted in `fees.ts`.
 */
export default function bill({ customer, steps, until }: LifeRequest): LifeReply {
  const calendar = new Calendar(customer.timeZone);
  const { spans, refused } = new Timeline(calendar, steps, Date.parse(until));
  return { invoices: [...feeInvoices(spans, calendar), ...usageInvoices(spans)], refused };
}
