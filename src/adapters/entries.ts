import { asJson, DEPTH_MAX, isRecord, show } from "../base/values.js";
import type { Entry } from "../billing/entry.js";
import type { Observation } from "../world/observation.js";

export const ENTRIES_MAX = 10_000;

export const FOR_LIVES = ' Invoices answer a whole life, for which the role is "subscription".';

export function badReply(message: string): Observation {
  return { outcome: "fault", fault: "reply", message };
}

/**
 * Copies an agent's lines, which it may reuse or alter later. Only what can't be stored as a line is refused: a wrong
 * amount or account is left for the properties to name. This runs on every call, so a plain line costs one object.
 */
export function readEntries(lines: unknown[]): Observation {
  if (lines.length > ENTRIES_MAX)
    return badReply(`The reply has ${lines.length} entries; the limit is ${ENTRIES_MAX}.`);
  const entries: Entry[] = [];
  for (let index = 0; index < lines.length; index++) {
    const entry = readEntry(lines[index]);
    if (typeof entry === "string") return badReply(`entries[${index}] ${entry}`);
    entries.push(entry);
  }
  return { outcome: "answered", entries };
}

/** The entry, or what is wrong with it. */
function readEntry(line: unknown): Entry | string {
  if (!isRecord(line)) return `is ${show(line)}. An entry is an object: { account, debit, credit }.`;
  const account = typeof line.account === "number" ? String(line.account) : line.account;
  if (typeof account !== "string") return `has no "account" name: ${show(line)}.${"at" in line ? FOR_LIVES : ""}`;
  const debit = readAmount(line.debit);
  const credit = readAmount(line.credit);
  if (debit === undefined) return badAmount("debit", line.debit, account);
  if (credit === undefined) return badAmount("credit", line.credit, account);
  const entry: Entry = { account, debit, credit };
  for (const field in line) {
    if (field === "account" || field === "debit" || field === "credit" || field === "__proto__") continue;
    // Read as two zeros, such a line would vanish from the comparison.
    if (
      line.debit === undefined &&
      line.credit === undefined &&
      /amount|debit|credit|cents|value|^[dc]r$/i.test(field)
    ) {
      return `has "${field}" but neither "debit" nor "credit": ${show(line)}. Put the amount in one of those two.`;
    }
    try {
      const value = line[field];
      if (value !== undefined) entry[field] = typeof value === "string" ? value : asJson(value);
    } catch {
      return `has a field "${field}" that can't be written as JSON. It may nest at most ${DEPTH_MAX} levels.`;
    }
  }
  return entry;
}

/** Undefined if it can't be stored. One that is left out is 0. */
export function readAmount(amount: unknown): number | string | undefined {
  // Adding zero turns -0 into 0, as a trip through JSON would.
  if (typeof amount === "number") return Number.isFinite(amount) ? amount + 0 : undefined;
  if (amount === undefined) return 0;
  if (typeof amount === "string") return amount;
  return typeof amount === "bigint" && Number.isSafeInteger(Number(amount)) ? Number(amount) : undefined;
}

function badAmount(side: string, amount: unknown, account: string): string {
  return `has a ${side} of ${show(amount)} on ${account}. ${whyUnreadable(amount)}`;
}

export function whyUnreadable(amount: unknown): string {
  if (amount === null) return "JSON writes NaN and Infinity as null; for no amount, use 0 or leave it out.";
  if (typeof amount === "bigint") return `Amounts stop at ${Number.MAX_SAFE_INTEGER}.`;
  if (typeof amount === "number") return "Look for a division by zero or a field that the request lacks.";
  return "An amount is a number, or a decimal string where the chart says so.";
}
