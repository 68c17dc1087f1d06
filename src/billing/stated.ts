import type { Chart } from "./chart.js";
import type { Entry } from "./entry.js";
import { isWholeAmount, type Ledger, minorUnits, readLedger } from "./ledger.js";

/** Amounts that an agent gave in place of entries, as it wrote them. They are without tax, and before any threshold. */
export type Stated = { credit: number | string; charge: number | string } | { net: number | string };

/** The same in minor units. A net is laid out as a credit or as a charge. */
export interface StatedAmounts {
  credit: number;
  charge: number;
  isNet: boolean;
  /** The first that is not a whole number of minor units, or is negative where it may not be. */
  bad: BadAmount | undefined;
}

export interface BadAmount {
  name: string;
  given: number | string;
}

/** What an agent answered: entries, or amounts and no entries. */
export interface Given {
  entries: Entry[];
  amounts?: Stated | undefined;
}

/** Text is more likely to be major units than minor ones, so it is read only where the chart says which. */
const read = (amount: number | string, chart: Chart, decimals: number) =>
  typeof amount === "string" && chart.amounts !== "decimal" ? Number.NaN : minorUnits(amount, chart, decimals) + 0;

export function readStated(stated: Stated, chart: Chart, decimals: number): StatedAmounts {
  if ("net" in stated) {
    const net = read(stated.net, chart, decimals);
    const bad = Number.isSafeInteger(net) ? undefined : { name: "net", given: stated.net };
    return { credit: Math.max(0, -net) || 0, charge: Math.max(0, net) || 0, isNet: true, bad };
  }
  const credit = read(stated.credit, chart, decimals);
  const charge = read(stated.charge, chart, decimals);
  const name = !isWholeAmount(credit) ? "credit" : !isWholeAmount(charge) ? "charge" : undefined;
  return { credit: credit || 0, charge: charge || 0, isNet: false, bad: name && { name, given: stated[name] } };
}

/** An answer through the agent's chart. Amounts have a ledger with no accounts, which holds only their credit and count. */
export function readGiven({ entries, amounts }: Given, chart: Chart, decimals: number) {
  const ledger: Ledger = readLedger(entries, chart, decimals);
  const stated = amounts && readStated(amounts, chart, decimals);
  if (stated) {
    ledger.credit = stated.credit;
    ledger.lines = Number(stated.credit !== 0) + Number(stated.charge !== 0) || Number(stated.bad !== undefined);
  }
  return { ledger, stated };
}
