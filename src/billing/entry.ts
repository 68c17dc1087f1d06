/** One line as an agent posted it. Amounts are minor units, or decimal strings where the agent's chart says so. */
export interface Entry {
  account: string;
  debit: number | string;
  credit: number | string;
  [field: string]: unknown;
}

export type Side = "debit" | "credit";
