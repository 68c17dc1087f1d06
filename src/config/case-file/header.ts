import { quote, squash, suggest } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import { type Field, fieldNames, fields, requiredFields } from "./fields.js";
import type { CaseFileSettings } from "./settings.js";

export interface Column {
  field: Field;
  index: number;
  header: string;
  /** What the header itself says, as in "Price (cents)" or "Start (UTC)". */
  inMinorUnits: boolean;
  inUtc: boolean;
}

const MINOR_UNITS = /(in)?(cents|pence|minor(units)?)$/;
const UTC = /utc$/;

const bareName = (header: string) => squash(header.replace("%", "percent")).replace(MINOR_UNITS, "").replace(UTC, "");

/** The columns that a row would give if it were the header. */
export function columnsOf(row: string[], settings: CaseFileSettings): Column[] {
  const mapped = settings.columns ?? {};
  const claimed = new Set(Object.values(mapped).flatMap((header) => (header ? [squash(header)] : [])));
  const bare = row.map((header) => (claimed.has(squash(header)) ? "" : bareName(header)));
  return fieldNames.flatMap((field) => {
    const wanted = mapped[field];
    if (wanted === null) return [];
    const places = wanted
      ? [row.indexOf(wanted), row.findIndex((header) => squash(header) === squash(wanted))]
      : [field, ...(fields[field].aliases ?? [])].map((name) => bare.indexOf(squash(name)));
    const index = places.find((place) => place >= 0);
    if (index === undefined) return [];
    const header = row[index] as string;
    return { field, index, header, inMinorUnits: MINOR_UNITS.test(squash(header)), inUtc: UTC.test(squash(header)) };
  });
}

/** Refuses a header that leaves a field without its column, or with two. */
export function checkHeader(row: string[], columns: Column[], settings: CaseFileSettings, source: string): void {
  const headers = row.filter(Boolean).slice(0, 50);
  const has = (field: Field) => columns.some((column) => column.field === field);
  for (const field of fieldNames) {
    const wanted = settings.columns?.[field];
    if (!wanted || has(field)) continue;
    const way = suggest(
      wanted,
      headers.map((header) => quote(header).slice(1, -1)),
    );
    throw new UsageError(`${source}: no column is ${quote(wanted)}, which caseFile.columns gives for ${field}. ${way}`);
  }
  const missing = requiredFields.filter((field) => !has(field) && settings.defaults?.[field] === undefined);
  if (missing.length > 0) {
    const example = JSON.stringify(Object.fromEntries(missing.map((field) => [field, "its header"])));
    throw new UsageError(
      `${source}: no column holds ${missing.join(", ")}. The headers are ${headers.map(quote).join(", ")}. ` +
        `Set caseFile.columns to ${example}.`,
    );
  }
  const twice = columns.find(({ header }) => row.indexOf(header) !== row.lastIndexOf(header));
  if (twice) throw new UsageError(`${source}: two columns are ${quote(twice.header)}. Rename or remove one.`);
}
