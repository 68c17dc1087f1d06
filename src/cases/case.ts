import { copyOf, fieldCount } from "../base/values.js";
import { parseInstant } from "../billing/instant.js";
import { currencyDecimals, formatMoney } from "../billing/money.js";
import { localDay } from "../billing/zone.js";

export const intervalMonths = { week: 0, month: 1, quarter: 3, "half-year": 6, year: 12 } as const;
export type Interval = keyof typeof intervalMonths;
export const intervals = Object.keys(intervalMonths) as Interval[];

export interface Plan {
  id: string;
  /** The list price of one seat for a whole period, in minor units. */
  unitAmount: number;
  seats: number;
}

export type Discount = { percent: number } | { amount: number };

/** A case as a user may write it: the fields that can be derived are left out. Instants are UTC, in ISO 8601. */
export interface CaseInput {
  id: string;
  customer: { id: string; currency: string; timeZone: string };
  /** `end` is exclusive. */
  period: { start: string; end: string; interval: Interval };
  plan: Plan;
  /** The plans held earlier in this period, oldest first. Each change was prorated and settled. */
  history: { plan: Plan; until: string }[];
  effectiveAt: string;
  /** `interval` is present only when the new plan bills at its own interval. */
  newPlan: Plan & { interval?: Interval };
  discount?: Discount;
  /** With `inclusive`, the prices already contain the tax. */
  tax?: { percent: number; inclusive: boolean };
  /** Present when this period's invoice has not been paid. */
  invoice?: { status: "open" | "void" };
  /** The time before this instant was free; only the rest of the period was billed. */
  trialEndsAt?: string;
  /** What earlier credit notes already gave back on this period's invoice. */
  priorCredit?: number;
  /** What a seat was billed at, when the list price has been edited since. */
  billedUnitAmount?: number;
  /** Totals smaller than `amount` wait in `pending_proration`, which holds `carried` (negative: owed to the customer). */
  threshold?: { amount: number; carried: number };
  currencyDecimals?: number;
}

export interface Case extends CaseInput {
  /** End minus start, on dates in the customer's zone. */
  cycleDays: number;
  /** The day of the period on which the change takes effect, from 1 to `cycleDays`. */
  day: number;
  currencyDecimals: number;
}

/** Adds the derived fields, replacing any that are there. */
export function completeCase(input: CaseInput): Case {
  const { currency, timeZone } = input.customer;
  const startDay = localDay(timeZone, parseInstant(input.period.start));
  const cycleDays = localDay(timeZone, parseInstant(input.period.end)) - startDay;
  const day = Math.min(cycleDays, localDay(timeZone, parseInstant(input.effectiveAt)) - startDay + 1);
  return { ...input, cycleDays, day, currencyDecimals: input.currencyDecimals ?? currencyDecimals(currency) };
}

export function planTotal(plan: Plan): number {
  return plan.unitAmount * plan.seats;
}

/** Minor units in the case's currency, for people. */
export function moneyOf(subject: Pick<Case, "customer" | "currencyDecimals">, amount: number): string {
  return formatMoney(amount, subject.customer.currency, subject.currencyDecimals);
}

/** Whether it has only the fields that every plan has. */
export const isPlainPlan = (plan: Plan) => fieldCount(plan) === 3;

/** A spread would give the usual copy a shape of its own, and slow all the code that reads plans. */
export const copyPlan = (plan: Plan): Plan =>
  isPlainPlan(plan) ? { id: plan.id, unitAmount: plan.unitAmount, seats: plan.seats } : copyOf(plan);
