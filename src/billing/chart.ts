import type { Side } from "./entry.js";

export const accountRoles = [
  "unused_time_credit",
  "deferred_revenue",
  "cash",
  "customer_balance",
  "accounts_receivable",
  "rounding_residual",
  "tax_payable",
  "pending_proration",
] as const;

export type AccountRole = (typeof accountRoles)[number];

/** Says what an agent's own account names mean. */
export interface Chart {
  /** Rulings remember the version that they were made under, and are flagged for review when it changes. */
  version: string;
  /** `decimal` amounts are in major units, such as "29.99". */
  amounts: "minor" | "decimal";
  /** The side of `unused_time_credit` that issues a credit: `credit` where it is kept as a liability. */
  issuingSide: Side;
  accounts: Record<string, AccountRole | Partial<Record<Side, AccountRole>>>;
}

const standard: Chart = {
  version: "1",
  amounts: "minor",
  issuingSide: "debit",
  accounts: Object.fromEntries(accountRoles.map((role) => [role, role])),
};

export const charts = { standard, liability: { ...standard, issuingSide: "credit" } } satisfies Record<string, Chart>;
