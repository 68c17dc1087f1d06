import type { Given } from "../../billing/stated.js";

/** An invoice as an agent gave it: amounts, or entries. `at` is in canonical UTC. */
export interface GivenInvoice extends Given {
  at: string;
}

/** What was billed at one instant, in minor units. Where `isNet`, only the difference is known. */
export interface Invoice {
  at: number;
  credit: number;
  charge: number;
  isNet?: boolean;
}

export const invoiceAt = <One extends Invoice>(invoices: One[], at: number) => invoices.find((one) => one.at === at);

/** Whether two agents billed the same at one instant, in what both give. No invoice is one of nothing. */
export function sameInvoice(one: Invoice | undefined, other: Invoice | undefined): boolean {
  const [credit, charge] = [(one?.credit ?? 0) - (other?.credit ?? 0), (one?.charge ?? 0) - (other?.charge ?? 0)];
  return credit === charge && (credit === 0 || !!one?.isNet || !!other?.isNet);
}

/** The instants at which two lists differ, in order. */
export function differingInstants(ours: Invoice[], theirs: Invoice[]): number[] {
  const instants: number[] = [];
  for (let [mine, yours] = [0, 0]; mine < ours.length || yours < theirs.length; ) {
    const at = Math.min(ours[mine]?.at ?? Infinity, theirs[yours]?.at ?? Infinity);
    const one = ours[mine]?.at === at ? ours[mine++] : undefined;
    const other = theirs[yours]?.at === at ? theirs[yours++] : undefined;
    if (!sameInvoice(one, other)) instants.push(at);
  }
  return instants;
}

/** What an agent made of a life: its invoices in order, none of them empty, and the steps that it turned down. */
export interface Billed {
  invoices: Invoice[];
  refused: number[];
}

export const sameBilling = (one: Billed, other: Billed) =>
  differingInstants(one.invoices, other.invoices).length === 0 && String(one.refused) === String(other.refused);

/** The same, and in the same form: a net is not its two lines. */
export const isIdentical = (one: Billed, other: Billed) =>
  one.invoices.length === other.invoices.length &&
  one.invoices.every(({ isNet }, place) => isNet === other.invoices[place]?.isNet) &&
  sameBilling(one, other);
