import { readDate } from "./dates.js";
import { type CellKind, fields } from "./fields.js";
import type { Column } from "./header.js";
import { readNumber } from "./numbers.js";
import type { CaseFileSettings } from "./settings.js";

export interface Conventions extends CaseFileSettings {
  /** Nothing but the name "unitAmount" says that the amounts are minor units, so a fraction casts doubt on it. */
  amountsByName?: boolean;
}

const agreed = <T>(proofs: (T | undefined)[]): T | undefined => {
  const distinct = new Set(proofs.filter((proof) => proof !== undefined));
  return distinct.size === 1 ? [...distinct][0] : undefined;
};

/**
 * The settings, with what they leave open taken from the file's first rows, where those prove it: one 20/04/2026 says
 * how to read 03/04/2026, and one 19.99 says how to read 90.
 */
export function conventionsOf(settings: CaseFileSettings, columns: Column[], rows: string[][], delimiter: string) {
  const cells = (wanted: (column: Column, kind: CellKind) => boolean) =>
    columns
      .filter((column) => wanted(column, fields[column.field].kind))
      .flatMap(({ index }) => rows.map((row) => row[index] ?? ""));
  const readable = <T extends object>(readings: (T | string | undefined)[]) =>
    readings.filter((reading): reading is T => typeof reading === "object");

  const dates = readable(cells((_, kind) => kind === "instant").map((text) => readDate(text)));
  const numbers = readable(cells((_, kind) => kind === "amount" || kind === "number").map((text) => readNumber(text)));
  const marks = numbers.flatMap(({ mark }) => mark ?? []);
  // Where the comma is the decimal mark, spreadsheets separate cells with something else.
  const decimalMark = settings.decimalMark ?? agreed(marks.length === 0 && delimiter === "," ? ["." as const] : marks);
  const conventions: Conventions = {
    ...settings,
    decimalMark,
    dateOrder: settings.dateOrder ?? agreed(dates.map(({ order }) => order)),
  };
  if (settings.amounts) return conventions;

  const price = columns.find(({ field }) => field === "plan.unitAmount");
  if (!price?.inMinorUnits && /unit.?amount/i.test(price?.header ?? "")) {
    return { ...conventions, amounts: "minor", amountsByName: true } satisfies Conventions;
  }
  const amounts = cells((column, kind) => kind === "amount" && !column.inMinorUnits);
  const isMajor = readable(amounts.map((text) => readNumber(text, decimalMark))).some(
    ({ plain, currency }) => currency !== undefined || /\.(?!0$)/.test(plain),
  );
  return { ...conventions, amounts: isMajor ? "major" : undefined } satisfies Conventions;
}
