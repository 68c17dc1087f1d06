import { accountRoles } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import { isWholeAmount, minorUnits, netDebit, netOnAccount, slots } from "../billing/ledger.js";
import { fromDecimal } from "../billing/money.js";
import type { BadAmount } from "../billing/stated.js";
import { type Case, moneyOf, planTotal } from "../cases/case.js";
import { hasCharge } from "../policy/layout.js";
import { defineProperty, type Subject } from "./property.js";

const money = (subject: Subject, amount: number) => moneyOf(subject.case, amount);

function badAmountText({ agent, case: { currencyDecimals } }: Subject, entry: Entry): string {
  const read = (amount: number | string) => minorUnits(amount, agent.chart, currencyDecimals);
  const amount = isWholeAmount(read(entry.debit)) ? entry.credit : entry.debit;
  const posted = `Posted ${JSON.stringify(amount)} to ${entry.account}.`;
  if (read(amount) < 0) return `${posted} Amounts are never negative: post it on the other side.`;
  if (read(amount) > Number.MAX_SAFE_INTEGER) return `${posted} That is too large to be counted exactly.`;
  if (agent.chart.amounts === "decimal") return `${posted} This currency has ${currencyDecimals} decimal places.`;
  const meant = fromDecimal(String(amount), currencyDecimals);
  const hint = isWholeAmount(meant) ? `: did you mean ${meant}?` : ": round it before posting.";
  return `${posted} Amounts are whole minor units${hint}`;
}

function badStatedText({ agent, case: { currencyDecimals } }: Subject, { name, given }: BadAmount): string {
  const gave = `Gave a ${name} of ${JSON.stringify(given)}.`;
  const read = minorUnits(given, agent.chart, currencyDecimals);
  const meant = fromDecimal(String(given), currencyDecimals);
  if (Math.abs(Number(given)) > Number.MAX_SAFE_INTEGER) return `${gave} That is too large to be counted exactly.`;
  if (Number.isNaN(meant) && typeof given === "string") return `${gave} That is not a number.`;
  if (read < 0 && name !== "net") return `${gave} A credit or a charge is never negative: only a net has a sign.`;
  if (agent.chart.amounts === "decimal") return `${gave} This currency has ${currencyDecimals} decimal places.`;
  const ifMajor = 'For major units, give the agent "chart": {"amounts":"decimal"}.';
  if (typeof given === "string") return `${gave} Amounts are numbers of minor units, not text. ${ifMajor}`;
  const hint = Number.isSafeInteger(meant) ? `did you mean ${meant}? ${ifMajor}` : "round it first.";
  return `${gave} Amounts are whole minor units: ${hint}`;
}

const wholeAmounts = defineProperty({
  name: "whole-amounts",
  statement: "Every amount is a whole, non-negative number of minor units.",
  onAmounts: true,
  check(subject) {
    if (subject.stated?.bad) return badStatedText(subject, subject.stated.bad);
    return !subject.ledger.badAmount || badAmountText(subject, subject.ledger.badAmount);
  },
});

const balance = defineProperty({
  name: "balance",
  statement: "Debits equal credits after every operation.",
  check(subject) {
    const { debits, credits, badAmount } = subject.ledger;
    // Fractions that were meant to balance can still be a hair apart, which is `whole-amounts`' finding.
    if (Math.abs(debits - credits) < 1e-3) return badAmount ? undefined : true;
    return `Debits come to ${money(subject, debits)} and credits to ${money(subject, credits)}.`;
  },
});

const oneSide = defineProperty({
  name: "one-side",
  statement: "No line has both a debit and a credit.",
  check: ({ ledger: { twoSided } }) => !twoSided || `One line both debits and credits ${twoSided.account}.`,
});

const knownAccounts = defineProperty({
  name: "known-accounts",
  statement: "Every account is in the agent's chart.",
  check: ({ ledger: { unknownAccount } }) =>
    !unknownAccount ||
    `Posted to "${unknownAccount.account}", which its chart doesn't map. Add it to the agent's "chart", ` +
      `or use one of ${accountRoles.join(", ")}.`,
});

const conservation = defineProperty({
  name: "conservation",
  statement: "The charge less the credit is what was settled, with any remainder posted to rounding_residual.",
  check(subject) {
    const { ledger, agent } = subject;
    if (ledger.badAmount || ledger.unknownAccount) return undefined;
    const residual = Math.abs(netDebit(ledger, slots.rounding_residual));
    const unposted = Math.abs(ledger.debits - ledger.credits);
    const roundedLines = ledger.lines - (residual > 0 ? 1 : 0);
    if (unposted > 0) {
      const isSplit =
        roundedLines >= 3 && !hasCharge(agent.role, subject.case) && !subject.case.tax && !subject.case.threshold;
      if (!isSplit || unposted >= roundedLines) return undefined;
      return `The parts miss their total by ${money(subject, unposted)}, which was not posted to rounding_residual.`;
    }
    // A credit of a unit or two can be all remainder, every part of it having rounded to nothing.
    if (residual >= Math.max(3, roundedLines) || (residual >= roundedLines && residual > ledger.credit)) {
      return `rounding_residual holds ${money(subject, residual)}, more than rounding ${roundedLines} lines can leave.`;
    }
    const reversed = ledger.totals[slots.unused_time_credit + 1] as number;
    if (reversed > 0) {
      return (
        `Credited ${money(subject, reversed)} to unused_time_credit, where a credit is issued by a debit. ` +
        `Swap the sides or, if that account is a liability in these books, set the agent's "chart" to "liability".`
      );
    }
    if (ledger.credit === 0) return true;
    const revenue = 0 - netDebit(ledger, slots.deferred_revenue);
    // On a change, what is kept in deferred revenue is a charge, whether or not one was due.
    const isCharge = hasCharge(agent.role, subject.case) || (agent.role === "proration" && revenue > 0);
    if (isCharge || (revenue >= 0 && revenue <= ledger.credit + residual)) return true;
    return (
      `There is no new plan to pay for, yet deferred_revenue moves by ${money(subject, revenue)} ` +
      `beside a credit of ${money(subject, ledger.credit)}.`
    );
  },
});

export const listPrice = ({ plan, billedUnitAmount = 0, invoiced }: Case) =>
  Math.max(planTotal(plan), billedUnitAmount * plan.seats, invoiced?.amount ?? 0);

const creditCeiling = defineProperty({
  name: "credit-ceiling",
  statement: "The credit is never above the plan's list price.",
  onAmounts: true,
  check(subject) {
    const price = listPrice(subject.case);
    const { netAlone } = subject;
    const credit = netAlone === undefined ? subject.ledger.credit : -netAlone;
    const isNet = netAlone !== undefined || subject.stated?.isNet;
    // Beside a charge, a net can show that the credit is too high, but not that it isn't.
    if (credit <= price) return isNet && hasCharge(subject.agent.role, subject.case) ? undefined : true;
    const { plan, currencyDecimals } = subject.case;
    const unit = subject.roundsToMajor ? 10 ** currencyDecimals : 1;
    const roundedUp = Math.ceil(price / plan.seats / unit) * unit * plan.seats;
    return credit <= roundedUp || `Credited ${money(subject, credit)} on a plan that costs ${money(subject, price)}.`;
  },
});

const carry = defineProperty({
  name: "carry",
  statement: "Nothing carried is ever lost: it stays below the threshold, or is settled with the next total that is.",
  check(subject) {
    const { ledger } = subject;
    const { threshold } = subject.case;
    if (!threshold || ledger.badAmount || ledger.unknownAccount) return undefined;
    const held = threshold.carried + netDebit(ledger, slots.pending_proration);
    if (Math.abs(held) >= threshold.amount) {
      return `${money(subject, held)} stays carried, though the threshold is ${money(subject, threshold.amount)}.`;
    }
    const settled = netDebit(ledger, slots.cash) + netOnAccount(ledger);
    const defers =
      subject.mayDefer !== false && ledger.credit > 0 && netDebit(ledger, slots.deferred_revenue) <= -ledger.credit;
    if (held === 0 || settled === 0 || (defers && settled === ledger.credit)) return true;
    return `Settled ${money(subject, Math.abs(settled))} and left ${money(subject, held)} behind in pending_proration.`;
  },
});

/** Without these the ledger can't be read as a whole, and only its credit is compared. */
export const soundnessProperties = [wholeAmounts, balance, oneSide, knownAccounts, conservation, carry];

/** Those that hold of each invoice of a life. */
export const invoiceProperties = soundnessProperties.filter((property) => property !== carry);

/** What holds under any policy. */
export const ledgerProperties = [...soundnessProperties, creditCeiling];
