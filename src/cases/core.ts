import { copyOf, fieldCount } from "../base/values.js";
import { formatMoney } from "../billing/money.js";

export const intervalMonths = { week: 0, month: 1, quarter: 3, "half-year": 6, year: 12 } as const;
export type Interval = keyof typeof intervalMonths;
export const intervals = Object.keys(intervalMonths) as Interval[];

export interface Plan {
  id: string;
  /** The list price of one seat for a whole period, in minor units. */
  unitAmount: number;
  seats: number;
}

/** The fields that every case has. `Case` adds those of the features. Instants are UTC, in ISO 8601. */
export interface CoreCase {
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
  /** End minus start, on dates in the customer's zone. */
  cycleDays: number;
  /** The day of the period on which the change takes effect, from 1 to `cycleDays`. */
  day: number;
  currencyDecimals: number;
}

export const FREE: Plan = { id: "free", unitAmount: 0, seats: 1 };

/** On a price list each price is one plan, whatever part it plays in a case. */
export function planAt(id: string, unitAmount: number, seats: number, prices: number[] | undefined): Plan {
  return { id: prices ? `plan_${unitAmount}` : id, unitAmount, seats };
}

export function planTotal(plan: Plan): number {
  return plan.unitAmount * plan.seats;
}

/** Minor units in the case's currency, for people. */
export function moneyOf(subject: Pick<CoreCase, "customer" | "currencyDecimals">, amount: number): string {
  return formatMoney(amount, subject.customer.currency, subject.currencyDecimals);
}

/** Whether it has only the fields that every plan has. */
export const isPlainPlan = (plan: Plan) => fieldCount(plan) === 3;

/** A spread would give the usual copy a shape of its own, and slow all the code that reads plans. */
export const copyPlan = (plan: Plan): Plan =>
  isPlainPlan(plan) ? { id: plan.id, unitAmount: plan.unitAmount, seats: plan.seats } : copyOf(plan);

/** The user's own values. A list narrows the generator to them, whether or not the feature is on. */
export interface Lists {
  /** Unit amounts in minor units. */
  prices?: number[];
  currencies?: string[];
  timeZones?: string[];
  intervals?: Interval[];
}
