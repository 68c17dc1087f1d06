import { fieldCount } from "../../base/values.js";
import type { Entry } from "../../billing/entry.js";
import { isWholeAmount } from "../../billing/ledger.js";
import type { Given, Stated } from "../../billing/stated.js";
import type { GivenInvoice } from "../../cases/life/invoice.js";
import type { Observation } from "../../world/observation.js";
import { formats, IN_JSON, IN_NUMBERS, isWholeSecond, type Packer, type Unpacker } from "./packer.js";

/** An answer's tag counts its entries, up to these. */
const [LINES, NET_CHARGED, NET_OWED, INVOICES] = [2 ** 20, 2 ** 20 + 1, 2 ** 20 + 2, 2 ** 20 + 3];
/** An invoice's tag is one byte: these three, and then a count of entries. */
const AMOUNT_TAGS = 3;

const isUsualEntry = (entry: Entry) =>
  fieldCount(entry) === 3 && isWholeAmount(entry.debit as number) && isWholeAmount(entry.credit as number);

const isUsualStated = (stated: Stated) =>
  "net" in stated
    ? Number.isSafeInteger(stated.net)
    : isWholeAmount(stated.credit as number) && isWholeAmount(stated.charge as number);

/** Of an answer or an invoice, each of which has one field of its own beside these. */
function isUsualGiven(given: Given): boolean {
  const { entries, amounts } = given;
  if (amounts) return fieldCount(given) === 3 && entries.length === 0 && isUsualStated(amounts);
  return fieldCount(given) === 2 && IN_NUMBERS + entries.length < LINES && entries.every(isUsualEntry);
}

const isUsualInvoice = (invoice: GivenInvoice) => isWholeSecond(invoice.at) && isUsualGiven(invoice);

/** `first` is the tag of a credit and a charge, which those of a net follow. */
function packStated(to: Packer, stated: Stated, first: number): void {
  if ("net" in stated) {
    to.whole(first + ((stated.net as number) < 0 ? NET_OWED : NET_CHARGED) - LINES);
    to.whole(Math.abs(stated.net as number));
  } else {
    to.whole(first);
    to.whole(stated.credit as number);
    to.whole(stated.charge as number);
  }
}

function unpackStated(from: Unpacker, tag: number): Stated {
  const first = from.whole();
  return tag === LINES ? { credit: first, charge: from.whole() } : { net: tag === NET_OWED ? 0 - first : first };
}

/** `first` is the tag of no entries. */
function packEntries(to: Packer, entries: Entry[], first: number): void {
  to.whole(first + entries.length);
  for (const { account, debit, credit } of entries) {
    to.word(account);
    to.whole(debit as number);
    to.whole(credit as number);
  }
}

const unpackEntry = (from: Unpacker): Entry => ({ account: from.word(), debit: from.whole(), credit: from.whole() });

function packInvoices(to: Packer, invoices: GivenInvoice[], refused: number[] = []): void {
  to.whole(INVOICES);
  to.startInstants();
  to.whole(invoices.length);
  for (const { at, entries, amounts } of invoices) {
    to.instant(at);
    if (amounts) packStated(to, amounts, 0);
    else packEntries(to, entries, AMOUNT_TAGS);
  }
  to.whole(refused.length);
  for (const index of refused) to.whole(index);
}

function unpackInvoice(from: Unpacker): GivenInvoice {
  const at = from.instant();
  const tag = from.whole();
  if (tag < AMOUNT_TAGS) return { at, entries: [], amounts: unpackStated(from, LINES + tag) };
  return { at, entries: from.list(tag - AMOUNT_TAGS, unpackEntry) };
}

function unpackInvoices(from: Unpacker): Observation {
  from.startInstants();
  const invoices = from.list(from.whole(), unpackInvoice);
  const refused = from.list(from.whole(), () => from.whole());
  return { outcome: "answered", entries: [], invoices, ...(refused.length > 0 && { refused }) };
}

// Even in the JSON, amounts, invoices and talks need their format, or an earlier version would read them as an empty ledger.
export function packObservation(to: Packer, trial: Observation): void {
  if (trial.talk) to.needs(formats.talks);
  if (trial.outcome !== "answered") {
    to.other(trial);
  } else if (trial.invoices) {
    const { entries, invoices, refused } = trial;
    to.needs(formats.lives);
    const isUsual = fieldCount(trial) === (refused?.length ? 4 : 3) && entries.length === 0;
    if (isUsual && invoices.every(isUsualInvoice)) packInvoices(to, invoices, refused);
    else to.other(trial);
  } else {
    if (trial.amounts) to.needs(formats.amounts);
    if (!isUsualGiven(trial)) to.other(trial);
    else if (trial.amounts) packStated(to, trial.amounts, LINES);
    else packEntries(to, trial.entries, IN_NUMBERS);
  }
}

export function unpackObservation(from: Unpacker): Observation {
  const tag = from.whole();
  if (tag === IN_JSON) return from.other();
  if (tag === INVOICES) return unpackInvoices(from);
  if (tag < LINES || tag > NET_OWED) return { outcome: "answered", entries: from.list(tag - IN_NUMBERS, unpackEntry) };
  return { outcome: "answered", entries: [], amounts: unpackStated(from, tag) };
}
