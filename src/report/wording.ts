import type { AccountRole } from "../billing/chart.js";
import { moneyOf } from "../cases/case.js";
import { type Feature, featureDefinitions } from "../cases/features/index.js";
import { roles } from "../cases/request.js";
import { triggerText } from "../checks/conditions.js";
import { type Ceiling, type Finding, type FindingKind, isFailing, type Stake } from "../checks/finding.js";
import type { Report, Revision, Totals } from "../checks/report.js";
import { answerText } from "../policy/dimensions.js";
import { pinnedCharge, pinnedLedger } from "../rulings/pins.js";
import type { Ruling, RulingOf } from "../rulings/ruling.js";

// Everything here is plain text, and may quote an agent or a user: each format escapes it in its own way.

export const formatCount = (count: number) => count.toLocaleString("en-US");

/** "1 case", "1,000 cases". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** A share from 0 to 1. It never reads 0% or 100% unless it is exactly that. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((share * 100).toFixed(share < 0.01 ? 2 : 1))}%`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** "a", "a and b", "a, b and c". */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

export const kindNames: Record<FindingKind, string> = {
  question: "Question",
  violation: "Violation",
  unexplained: "Unexplained",
  unstable: "Unstable",
  shared: "Shared",
};

export const featureName = (feature: Feature) => featureDefinitions[feature].label;

const accountNames: Record<AccountRole, string> = {
  unused_time_credit: "Unused time credit",
  deferred_revenue: "Deferred revenue",
  cash: "Cash",
  customer_balance: "Customer balance",
  accounts_receivable: "Accounts receivable",
  rounding_residual: "Rounding residual",
  tax_payable: "Tax payable",
  pending_proration: "Pending proration",
};

/** An account that is not in the standard chart keeps its own name. */
export function accountName(account: string): string {
  return Object.hasOwn(accountNames, account) ? accountNames[account as AccountRole] : account;
}

/** The currencies in which somebody loses money, with this one first. */
export function stakesOf({ stake }: Pick<Finding, "stake">, firstCurrency: string): Stake[] {
  const isFirst = ({ currency }: Stake) => Number(currency === firstCurrency);
  return stake
    .filter(({ customerLoses, businessLoses }) => customerLoses > 0 || businessLoses > 0)
    .sort((a, b) => isFirst(b) - isFirst(a));
}

/** The widest gap on one case. Undefined if it is never more than one minor unit. */
export function describeGap({ largest: { share } }: Pick<Finding, "largest">): string | undefined {
  // The share leaves out one minor unit, so a gap of the whole price falls just short of 1.
  return share > 0 ? `Up to ${formatPercent(Number(share.toPrecision(3)))} of the price` : undefined;
}

/** The status, and why it does or doesn't fail the run where the status alone would mislead. */
export function describeStatus({ status, inBaseline, lapsed }: Pick<Finding, "status" | "inBaseline" | "lapsed">) {
  if (inBaseline && isFailing({ status })) return `${status}, already in the baseline`;
  return lapsed ? `${status}, no longer excused` : status;
}

/** "960 of 1,000 cases (96%), first at case 1". */
export function describeReach({ cases, firstCase }: Pick<Finding, "cases" | "firstCase">, total: number): string {
  if (cases === 0) return "Seen on a probe or a replayed case, not on this run's own cases";
  const share = total >= cases ? ` of ${counted(total, "case")} (${formatPercent(cases / total)})` : "";
  return `${share ? formatCount(cases) + share : counted(cases, "case")}${firstCase ? `, first at case ${formatCount(firstCase)}` : ""}`;
}

export function describeTotals({ cases, matched, mismatched, errored, skipped }: Totals): string {
  const outcomes = Object.entries({ matched, mismatched, errored, skipped }).filter(([, count]) => count > 0);
  const detail = outcomes.map(([outcome, count]) => `${formatCount(count)} ${outcome}`).join(", ");
  return counted(cases, "case") + (detail && `: ${detail}`);
}

/** What the run comes to, in one line that starts with the verdict: "Fail: 3 questions and 1 violation". */
export function describeVerdict({ run, verdict, findings }: Report): string {
  if (verdict === null) {
    if (run.shard && run.status === "finished") return `Recorded shard ${run.shard.index} of ${run.shard.count}`;
    return `No verdict: the run ${run.status === "failed" ? "failed" : `is ${run.status}`}`;
  }
  if (verdict === "inconclusive") return "Inconclusive: too little was tested to pass";
  const failing = findings.filter(isFailing);
  const others = findings.length - failing.length;
  if (verdict === "pass") return `Pass: ${others ? `${counted(others, "finding")}, none failing` : "no findings"}`;
  const nouns = {
    question: "question",
    violation: "violation",
    unexplained: "unexplained finding",
    unstable: "unstable agent",
    shared: "shared finding",
  };
  const counts = Object.entries(nouns).flatMap(([kind, noun]) => {
    const count = failing.filter((finding) => finding.kind === kind).length;
    return count > 0 ? [counted(count, noun)] : [];
  });
  return `Fail: ${listed(counts)}`;
}

/** "main at 5d1f0a9", "pull request 12". */
export function describeRevision({ branch, commit, pullRequest }: Revision): string {
  const source = pullRequest === undefined ? branch : `pull request ${pullRequest}`;
  return [source, commit?.slice(0, 7)].filter(Boolean).join(" at ");
}

const PROBLEMS_SHOWN = 3;

/** Why each agent's calls errored or were skipped, the commonest reasons only. */
export function describeProblems({ agents }: Report): string[] {
  return agents.flatMap(({ name, problems }) =>
    problems
      .slice(0, PROBLEMS_SHOWN)
      .map(({ outcome, message, count }) => `${name}, ${counted(count, "call")} ${outcome}: ${message}`),
  );
}

/** What keeps a run from passing. One that broke down may give its error as a reason too. */
export const obstaclesOf = ({ run, reasons }: Report) => [...new Set([...(run.error ? [run.error] : []), ...reasons])];

/** "on up to 8% of cases, by up to 20 minor units on a case". */
export function describeCeiling({ rate, amount, share, favours, answers = {}, errors, when }: Ceiling): string {
  return [
    `on up to ${formatPercent(rate)} of cases`,
    amount !== undefined && `by up to ${counted(amount, "minor unit")} on a case`,
    share !== undefined && `by up to ${Number((share * 100).toPrecision(3))}% of the plan's price`,
    favours && `only in the ${favours}'s favour`,
    ...Object.entries(answers).map(([agent, answer]) => `while ${agent} answers "${answer}"`),
    when && triggerText(when),
    errors && `only with the error ${errors.map((error) => `"${error}"`).join(" or ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** A sentence for each role that a pin speaks of. */
export function describePin(pin: RulingOf<"pin">): string {
  const money = (amount: number) => moneyOf(pin.example.case, amount);
  const [cancellation, proration] = roles.map((role) => pinnedLedger(pin, role));
  const charge = pinnedCharge(pin);
  const change = [
    proration && `a credit of ${money(proration.credit)}`,
    (charge || pin.charge === 0) && `a charge of ${money(charge ?? 0)}`,
  ].filter(Boolean);
  return [
    cancellation && `For cancellations: a credit of ${money(cancellation.credit)}.`,
    change.length > 0 && `For plan changes: ${change.join(" and ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a ruling says, without its author and reason. */
export function describeRuling(ruling: Ruling): string {
  switch (ruling.kind) {
    case "decision": {
      const { dimension, values } = ruling;
      const answer = (value: string) => `${value} (${answerText(dimension, value)})`;
      if (values.cancellation && values.cancellation === values.proration) {
        return `${dimension} is ${answer(values.cancellation)}`;
      }
      return `${dimension} is ${listed(Object.entries(values).map(([role, value]) => `${answer(value)} for ${role}`))}`;
    }
    case "acceptance":
      return `${ruling.findingId} is accepted until ${ruling.until.slice(0, 10)}, ${describeCeiling(ruling.ceiling)}`;
    case "behaviour":
      return `${ruling.findingId} is ${ruling.intended ? `intended, as a house rule, ${describeCeiling(ruling.ceiling)}` : "wrong"}`;
    case "pin":
      return `Case ${ruling.example.case.id} is pinned. ${describePin(ruling).slice(0, -1)}`;
    case "withdrawal":
      return `Withdraws ${listed(ruling.supersedes)}`;
  }
}

export const replayCommand = ({ id }: Pick<Finding, "id">) => `ledgerdiff replay ${id}`;
