import { OPENING_CASES } from "../cases/generate.js";
import { type AnyCase, isLife } from "../cases/life/life.js";
import { type Cause, causeKey, type Mismatch } from "./cause.js";
import { momentOf } from "./dated-case.js";
import { addToExtent, type Extent, emptyExtent, mergeExtent } from "./extent.js";
import type { MismatchRow, Stake } from "./finding.js";

const WIDTHS = ["amount", "share"] as const;

/** The mismatches of one cause, added up. It becomes one finding. */
export interface CauseTally {
  cause: Cause;
  cases: number;
  /** How many of those are among the edges that open a run. */
  inOpening: number;
  stakes: Map<string, Stake>;
  extent: Extent;
  /** The number of the first case with the extent's widest gap of each kind, or 0. */
  widest: Record<(typeof WIDTHS)[number], number>;
  /** By key, the causes that it followed from. Undefined once it has shown by itself. */
  symptomOf: Map<string, Cause> | undefined;
  /** The first of its cases, in order. */
  rows: MismatchRow[];
}

export function emptyCauseTally(cause: Cause): CauseTally {
  const nothing = { cases: 0, inOpening: 0, stakes: new Map(), extent: emptyExtent(), widest: { amount: 0, share: 0 } };
  return { cause, ...nothing, symptomOf: new Map(), rows: [] };
}

/** Notes what a mismatch shows of its cause, without counting it as one of the run's cases. */
export function noteMismatch(tally: CauseTally, mismatch: Mismatch, subject: AnyCase): void {
  addToExtent(tally.extent, mismatch, subject);
  if (mismatch.symptomOf) tally.symptomOf?.set(causeKey(mismatch.symptomOf), mismatch.symptomOf);
  else tally.symptomOf = undefined;
}

export function countMismatch(tally: CauseTally, mismatch: Mismatch, subject: AnyCase, index: number, rowsMax: number) {
  const { gap } = mismatch;
  const { amount, share } = tally.extent;
  noteMismatch(tally, mismatch, subject);
  if (tally.extent.amount > amount) tally.widest.amount = index + 1;
  if (tally.extent.share > share) tally.widest.share = index + 1;
  const { currency } = subject.customer;
  tally.cases++;
  if (index < OPENING_CASES) tally.inOpening++;
  if (tally.rows.length < rowsMax) {
    const { cycleDays, day } = isLife(subject) ? momentOf(subject, mismatch.at).described.case : subject;
    tally.rows.push({ caseNumber: index + 1, caseId: subject.id, currency, cycleDays, day, gap });
  }
  if (gap === 0) return;
  const stake = stakeIn(tally, currency, subject.currencyDecimals);
  if (gap > 0) stake.businessLoses += gap;
  else stake.customerLoses -= gap;
}

function stakeIn({ stakes }: CauseTally, currency: string, decimals: number): Stake {
  if (!stakes.has(currency)) stakes.set(currency, { currency, decimals, customerLoses: 0, businessLoses: 0 });
  return stakes.get(currency) as Stake;
}

export function mergeCauseTally(into: CauseTally, from: CauseTally, rowsMax: number): CauseTally {
  into.cases += from.cases;
  into.inOpening += from.inOpening;
  for (const width of WIDTHS) {
    const wider = from.extent[width] - into.extent[width] || into.widest[width] - from.widest[width];
    if (wider > 0) into.widest[width] = from.widest[width];
  }
  mergeExtent(into.extent, from.extent);
  into.symptomOf &&= from.symptomOf && new Map([...into.symptomOf, ...from.symptomOf]);
  for (const { currency, decimals, customerLoses, businessLoses } of from.stakes.values()) {
    const stake = stakeIn(into, currency, decimals);
    stake.customerLoses += customerLoses;
    stake.businessLoses += businessLoses;
  }
  const firstAdded = from.rows[0]?.caseNumber ?? 0;
  const place = into.rows.findLastIndex(({ caseNumber }) => caseNumber < firstAdded) + 1;
  if (firstAdded > 0) into.rows.splice(place, 0, ...from.rows);
  into.rows.length = Math.min(into.rows.length, rowsMax);
  return into;
}
