import { quote } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import type { Field } from "./fields.js";
import { bareName, isOpen } from "./header.js";
import type { Reading } from "./source.js";
import type { Table } from "./table.js";

interface Lookalike {
  /** The first is the one to suggest. */
  fields: [Field, ...Field[]];
  header: RegExp;
  /** Cells that say no more than would be assumed. */
  plain: RegExp;
  /** A run can do without it, since its agents all get the same case. */
  isOfAudit?: boolean;
}

const SEATS = /quantity|seats|qty|licen[cs]es/;
const lookalikes: Lookalike[] = [
  { fields: ["customer.currency"], header: /currency/, plain: /^(usd)?$/i },
  { fields: ["customer.timeZone"], header: /timezone/, plain: /^(utc)?$/i },
  { fields: ["plan.seats"], header: SEATS, plain: /^1?$/ },
  { fields: ["newPlan.seats"], header: SEATS, plain: /^$/, isOfAudit: true },
  { fields: ["discount.percent", "discount.amount"], header: /discount|coupon/, plain: /^[0.,%]*$/, isOfAudit: true },
  { fields: ["trialEndsAt"], header: /trial.*(end|until|expir)/, plain: /^$/, isOfAudit: true },
];

/** Asks about a column that may not mean what it would be taken for, going by the file's first rows. */
export function askMeanings({ header, columns }: Table, rows: string[][], reading: Reading): void {
  const { path, settings, advice, isAudit } = reading;
  const isChosen = (field: Field) => settings.columns?.[field] !== undefined;
  const differs = (index: number, plain: RegExp) => rows.some((row) => !plain.test(row[index] ?? ""));
  const unused = header.flatMap((text, index) => (columns.some((one) => one.index === index) ? [] : { text, index }));

  for (const { fields, header: like, plain, isOfAudit } of lookalikes) {
    if ((isOfAudit && !isAudit) || fields.some((field) => isChosen(field) || !isOpen(field, columns, settings)))
      continue;
    // Where the prices are those of all seats, no count of seats matters.
    if (like === SEATS && settings.columns?.["plan.seats"] === null) continue;
    const found = unused.find(({ text, index }) => like.test(bareName(text)) && differs(index, plain));
    if (!found) continue;
    const [field] = fields;
    throw new UsageError(
      `${path}: column ${quote(found.text)} may hold ${fields.join(" or ")}. If it holds ${field}, ` +
        `${advice.columns({ [field]: found.text })}. If no column does, ${advice.columns({ [field]: null })}.`,
    );
  }

  const isFractions = (index: number) =>
    !differs(index, /^(0?([.,]\d+)?|1([.,]0+)?)$/) && differs(index, /^[01]?([.,]0+)?$/);
  const share = columns.find(
    ({ field, index }) => field.endsWith(".percent") && !isChosen(field) && isFractions(index),
  );
  if (share) {
    throw new UsageError(
      `${path}: column ${quote(share.header)} has nothing above 1, so it may hold fractions. If 0.25 means 25%, format it ` +
        `as a percentage or write 25. If it means 0.25%, ${advice.columns({ [share.field]: share.header })}.`,
    );
  }

  // A subscription's "amount" is the price of one seat in Stripe's list of them. Beside what was billed it could be anything.
  const total = isAudit ? /^(new)?(plan)?amount$/ : /^(new)?planamount$/;
  const seats = columns.filter(({ field }) => field.endsWith(".seats"));
  const price = columns.find(({ field, header }) => !isChosen(field) && total.test(bareName(header)));
  if (!price || !seats.some(({ index }) => differs(index, /^1?$/))) return;
  throw new UsageError(
    `${path}: column ${quote(price.header)} may be the price of one seat or of all. If of one, ` +
      `${advice.columns({ [price.field]: price.header })}. If of all, ` +
      `${advice.columns(Object.fromEntries(seats.map(({ field }) => [field, null])))}.`,
  );
}
