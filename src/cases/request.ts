import { type Case, copyPlan } from "./case.js";

export const roles = ["cancellation", "proration"] as const;
export type Role = (typeof roles)[number];

export type CancelRequest = Omit<Case, "newPlan"> & { operation: "cancel"; newPlan?: undefined };
export type ChangeRequest = Case & { operation: "change" };
export type AgentRequest = CancelRequest | ChangeRequest;

const copyHeld = ({ plan, until }: Case["history"][number]) => ({ plan: copyPlan(plan), until });

/** What an agent of this role is asked. It shares no object with the case, so an agent may alter it freely. */
export function requestFor(role: Role, source: Case): AgentRequest {
  const { customer, period, plan } = source;
  // Written out because `structuredClone` here more than doubles the time of a run.
  const request: Omit<Case, "newPlan"> & Partial<Case> & { operation: string } = {
    operation: role === "cancellation" ? "cancel" : "change",
    id: source.id,
    customer: { id: customer.id, currency: customer.currency, timeZone: customer.timeZone },
    period: { start: period.start, end: period.end, interval: period.interval },
    plan: copyPlan(plan),
    history: source.history.map(copyHeld),
    effectiveAt: source.effectiveAt,
    cycleDays: source.cycleDays,
    day: source.day,
    currencyDecimals: source.currencyDecimals,
  };
  if (role === "proration")
    request.newPlan = source.newPlan.interval ? { ...source.newPlan } : copyPlan(source.newPlan);
  if (source.discount) request.discount = { ...source.discount };
  if (source.tax) request.tax = { ...source.tax };
  if (source.invoice) request.invoice = { ...source.invoice };
  if (source.threshold) request.threshold = { ...source.threshold };
  if (source.trialEndsAt !== undefined) request.trialEndsAt = source.trialEndsAt;
  if (source.priorCredit !== undefined) request.priorCredit = source.priorCredit;
  if (source.billedUnitAmount !== undefined) request.billedUnitAmount = source.billedUnitAmount;
  return request as AgentRequest;
}
