import { asJson } from "../../base/values.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { type Case, moneyOf } from "../../cases/case.js";
import { invoiceAt } from "../../cases/life/invoice.js";
import { feeOf, hasItems, type Life, lifeOf } from "../../cases/life/life.js";
import { billedBy } from "../../checks/life/billed.js";
import { netOf } from "../../policy/match.js";
import type { AgentProfile } from "../../world/agent.js";
import { type Answered, isInOtherUnits, note, problem, type Remark, unitFix } from "./remark.js";

/** A case as a small life: it subscribes, changes plan, and runs to the first renewal. */
export const workedLife = (subject: Case): Life => asJson({ ...lifeOf(subject), until: subject.period.end });

export function netOverLife({ chart }: AgentProfile, life: Life, given: Answered): number {
  return billedBy(given, chart, life).invoices.reduce((sum, invoice) => sum + netOf(invoice), 0);
}

/** For a worked life. Whatever the policy, the first period is billed at its price, and none after the end. */
export function diagnoseInvoices(agent: AgentProfile, life: Life, given: Answered): Remark[] {
  const money = (amount: number) => moneyOf(life, amount);
  const { invoices } = billedBy(given, agent.chart, life);
  const [start, end] = [life.steps[0].at, life.until];
  const [fee = 0, newFee = 0] = life.steps.filter(hasItems).map(({ items }) => feeOf(items));
  if (fee === 0) return [];

  const first = invoiceAt(invoices, parseInstant(start));
  if (!first) {
    const found = invoices[0] ? `Its first invoice is at ${formatInstant(invoices[0].at)}` : "It billed nothing";
    return [
      problem(
        `${found}, where ${money(fee)} is usual on subscribing, at ${start}. Give that invoice too, dated by the step's "at".`,
      ),
    ];
  }
  const ratio = netOf(first) / fee;
  const found = `Its first invoice reads as ${money(netOf(first))}, where ${money(fee)} is usual.`;
  if (ratio < 0) return [problem(`${found} What the customer pays is a charge, or a positive net.`)];
  if (isInOtherUnits(ratio)) return [problem(`${found} ${unitFix(agent, life, ratio)}`)];

  const remarks = ratio === 1 ? [] : [note(`${found} Amounts are without tax, and for a whole period.`)];
  const late = given.invoices?.find(({ at }) => parseInstant(at) > parseInstant(end));
  if (late) remarks.push(problem(`It has an invoice at ${late.at}, after "until". Stop at ${end}.`));
  if (newFee > 0 && !invoiceAt(invoices, parseInstant(end))) {
    const fix = 'Renewals are not steps: the agent makes them, up to and including "until".';
    remarks.push(note(`It has no renewal at ${end}. Unless the change began a new period, that is missing. ${fix}`));
  }
  return remarks;
}
