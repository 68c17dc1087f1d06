import { copyOf, fieldCount } from "../base/values.js";
import { type Case, copyPlan } from "./case.js";
import { type AnyCase, isLife, type Life } from "./life/life.js";

/** The roles that are asked about one operation. A ruling may give each its own answer. */
export const roles = ["cancellation", "proration"] as const;
export type OperationRole = (typeof roles)[number];
export const agentRoles = [...roles, "subscription"] as const;
export type Role = (typeof agentRoles)[number];

export type CancelRequest = Omit<Case, "newPlan"> & { operation: "cancel"; newPlan?: undefined };
export type ChangeRequest = Case & { operation: "change" };
export type AgentRequest = CancelRequest | ChangeRequest;
export type LifeRequest = Life & { operation: "life" };
export type AnyRequest = AgentRequest | LifeRequest;

const copyHeld = (held: Case["history"][number]) =>
  fieldCount(held) === 2 ? { plan: copyPlan(held.plan), until: held.until } : copyOf(held);

/**
 * What an agent of this role is asked: every field of the case, but for `talk` and the new plan in a cancellation. It
 * shares no object with the case, so an agent may alter it freely.
 */
export function requestFor(role: Role, source: Case): AgentRequest;
export function requestFor(role: Role, source: AnyCase): AnyRequest;
export function requestFor(role: Role, source: AnyCase): AnyRequest {
  if (isLife(source)) return { operation: "life", ...copyOf(source) };
  const { customer, period, plan } = source;
  // Written out because a general copy here more than doubles the time of a run. Recorded model replies are found by
  // the request's JSON, so the order of these fields must stay.
  const request: Omit<Case, "newPlan"> & Partial<Case> & { operation: string } = {
    operation: role === "cancellation" ? "cancel" : "change",
    id: source.id,
    customer:
      fieldCount(customer) === 3
        ? { id: customer.id, currency: customer.currency, timeZone: customer.timeZone }
        : copyOf(customer),
    period:
      fieldCount(period) === 3 ? { start: period.start, end: period.end, interval: period.interval } : copyOf(period),
    plan: copyPlan(plan),
    history: source.history.map(copyHeld),
    effectiveAt: source.effectiveAt,
    cycleDays: source.cycleDays,
    day: source.day,
    currencyDecimals: source.currencyDecimals,
  };
  if (role === "proration") request.newPlan = copyPlan(source.newPlan);
  if (source.discount) request.discount = copyOf(source.discount);
  const copied = ALWAYS_COPIED + (source.newPlan ? 1 : 0) + (source.discount ? 1 : 0);
  if (fieldCount(source) > copied) addOtherFields(request, source);
  return request as AgentRequest;
}

const ALWAYS_COPIED = 9;
/** The order of released requests. Any other field follows these, so a new feature needs no place here. */
const IN_ORDER = ["tax", "invoice", "threshold", "trialEndsAt", "priorCredit", "billedUnitAmount"] as const;

function addOtherFields(request: Record<string, unknown>, source: Case): void {
  const add = (field: keyof Case) => {
    if (source[field] !== undefined && request[field] === undefined) request[field] = copyOf(source[field]);
  };
  for (const field of IN_ORDER) add(field);
  for (const field in source) if (field !== "newPlan" && field !== "talk") add(field as keyof Case);
}
