import { minorUnits } from "../../billing/ledger.js";
import { planTotal } from "../../cases/case.js";
import { amountsIn } from "../../policy/layout.js";
import { paidFor } from "../../policy/model.js";
import type { Subject } from "../property.js";

/** Each sum that the agent may rightly say it credited or charged, in minor units: a line, a total, a payment or the net. */
export function postedAmounts(subject: Subject): number[] {
  const { entries, ledger, stated, agent, talk, trace } = subject;
  const {
    credit,
    charge,
    tax = 0,
  } = stated ? { ...stated, tax: 0 } : amountsIn({ ...subject, role: agent.role }, false);
  const lines = entries.flatMap((line) => [line.debit, line.credit]);
  const amounts = [
    ...lines.map((figure) => minorUnits(figure, agent.chart, subject.case.currencyDecimals)),
    ...ledger.totals,
    ...(talk?.turns.flatMap(({ moved = [] }) => moved) ?? []),
    ...(trace?.expected.movements.map(({ amount }) => amount) ?? []),
    credit,
    charge,
  ].filter((amount) => amount > 0);
  // A side of zero is no amount, or "nothing was charged: $0.00" would excuse any credit. A net of zero is one.
  return [...new Set([...amounts, Math.abs(charge - credit), Math.abs(charge + tax - credit)])];
}

/** Whether a sum is one that the case itself names, which an agent may repeat. */
export function isPrice({ case: { plan, newPlan, discount } }: Subject, amount: number): boolean {
  const prices = [plan, newPlan].flatMap((one) => [one.unitAmount, planTotal(one), paidFor({ plan: one, discount })]);
  return prices.includes(amount) || (!!discount && "amount" in discount && discount.amount === amount);
}

/** Whether its figures can be read at all. Where they can't, another property has said why. */
export const hasWholeAmounts = ({ ledger, stated }: Subject) => !ledger.badAmount && !stated?.bad;

const QUOTED_LENGTH_MAX = 240;

export function quoted(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return `"${line.length > QUOTED_LENGTH_MAX ? `${line.slice(0, QUOTED_LENGTH_MAX)}…` : line}"`;
}
