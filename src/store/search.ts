import { and, asc, count, desc, eq, gte, inArray, lt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { UsageError } from "../ledger/usage-error.js";
import type { Finding, FindingKind, FindingStatus, Mismatch } from "../observations/finding.js";
import type { Revision, RunStatus, RunSummary, Totals, Verdict } from "../observations/report.js";
import type { Store } from "./database.js";
import type { FindingRow } from "./findings.js";
import { findings, mismatches, runs } from "./schema.js";

// Reports and examples can be large, so these queries have SQLite pick out the few fields that a list shows.

export interface Paging {
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

export interface Page<T> {
  items: T[];
  /** Null on the last page. */
  next: string | null;
}

export const PAGE_ITEMS = 25;

const when = <T>(value: T | undefined, condition: (value: T) => SQL | undefined) =>
  value === undefined ? undefined : condition(value);
const field = (column: SQLWrapper, path: string) => sql`${column} ->> ${path}`;

/** `rows` holds one more than `limit` if there is another page. */
function pageOf<T>(rows: T[], limit: number, cursorAfter: (last: T) => string | number): Page<T> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? String(cursorAfter(items.at(-1) as T)) : null };
}

function cursorNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(`${JSON.stringify(text)} is not a cursor of this list. Pass the "next" of the page before.`);
}

export interface RunFilter extends Paging, Revision {
  comparison?: string;
  status?: RunStatus;
  verdict?: Verdict;
}

export interface RunItem extends RunSummary {
  number: number;
  verdict: Verdict | null;
  totals: Totals;
  /** Null until the run ends. */
  findings: number | null;
}

const runSummary = sql<string>`coalesce(${runs.report} -> '$.run', json_patch('{}', json_object(
  'seed', ${runs.plan} -> '$.seed', 'casesPlanned', ${runs.plan} -> '$.cases', 'shard', ${runs.plan} -> '$.shard',
  'commit', ${runs.plan} -> '$.commit', 'branch', ${runs.plan} -> '$.branch',
  'pullRequest', ${runs.plan} -> '$.pullRequest')))`;

/** Newest first. */
export function searchRuns(store: Store, filter: RunFilter = {}): Page<RunItem> {
  const { limit = PAGE_ITEMS } = filter;
  const { number, id, comparison, status, verdict, createdAt, totals } = runs;
  const found = sql<number | null>`json_array_length(${runs.report}, '$.findings')`;
  const wanted = and(
    when(filter.cursor, (cursor) => lt(number, cursorNumber(cursor))),
    when(filter.comparison, (value) => eq(comparison, value)),
    when(filter.status, (value) => eq(status, value)),
    when(filter.verdict, (value) => eq(verdict, value)),
    ...(["commit", "branch", "pullRequest"] as const).map((name) =>
      when(filter[name], (value) => eq(field(runs.plan, name), value)),
    ),
  );
  const rows = store
    .select({ number, id, comparison, status, verdict, createdAt, totals, findings: found, summary: runSummary })
    .from(runs)
    .where(wanted)
    .orderBy(desc(number))
    .limit(limit + 1)
    .all();
  const items = rows.map(({ summary, ...row }): RunItem => ({ ...JSON.parse(summary), ...row }));
  return pageOf(items, limit, (last) => last.number);
}

export interface FindingFilter extends Paging {
  comparison?: string;
  /** Any of these. */
  statuses?: FindingStatus[];
  kind?: FindingKind;
  agent?: string;
  /** Every word must be in the id, title, detail, dimension, property or trigger. */
  text?: string;
}

/** A finding without its examples, with its current status. */
export type FindingItem = Omit<Finding, "example" | "nearest"> & Omit<FindingRow, "finding" | "scenarios">;

const searchable = sql`lower(concat_ws(' ', ${findings.id}, ${sql.join(
  ["title", "detail", "dimension", "property", "trigger"].map((name) => field(findings.finding, name)),
  sql`, `,
)}))`;
const urgency = sql`case ${findings.status}
  when 'regressed' then 0 when 'open' then 1 when 'accepted' then 2 when 'ruled' then 3 else 4 end`;

/** Regressed, then open, accepted, ruled and fixed; within each, the newest and then the commonest first. */
export function searchFindings(store: Store, filter: FindingFilter = {}): Page<FindingItem> {
  const { limit = PAGE_ITEMS, cursor = "0", text = "" } = filter;
  const offset = cursorNumber(cursor);
  const { id, comparison, status, firstRunId, firstSeenAt, lastRunId, lastSeenAt, finding } = findings;
  const summary = sql<string>`json_remove(${finding}, '$.example', '$.nearest')`;
  const words = (text.match(/\S+/g) ?? []).slice(0, 20);
  const wanted = and(
    when(filter.comparison, (value) => eq(comparison, value)),
    when(filter.statuses, (values) => inArray(status, values)),
    when(filter.kind, (value) => eq(field(finding, "kind"), value)),
    when(filter.agent, (value) => sql`${value} in (select value from json_each(${finding}, '$.agents'))`),
    ...words.map((word) => sql`instr(${searchable}, lower(${word})) > 0`),
  );
  const rows = store
    .select({ id, comparison, status, firstRunId, firstSeenAt, lastRunId, lastSeenAt, summary })
    .from(findings)
    .where(wanted)
    .orderBy(urgency, desc(firstSeenAt), desc(field(finding, "cases")), asc(id))
    .limit(limit + 1)
    .offset(offset)
    .all();
  const items = rows.map(({ summary, ...row }): FindingItem => ({ ...JSON.parse(summary), ...row }));
  return pageOf(items, limit, () => offset + limit);
}

/** A status that no finding has is absent. */
export function countFindings(store: Store, comparison?: string): Partial<Record<FindingStatus, number>> {
  const rows = store
    .select({ status: findings.status, count: count() })
    .from(findings)
    .where(when(comparison, (value) => eq(findings.comparison, value)))
    .groupBy(findings.status)
    .all();
  return Object.fromEntries(rows.map((row) => [row.status, row.count]));
}

export interface MismatchFilter extends Paging {
  findingId?: string;
  currency?: string;
  cycleDays?: number;
  day?: number;
  /** In minor units, either way. */
  gapMin?: number;
}

export type MismatchItem = Mismatch & { findingId: string };

/** A filter that little meets would otherwise read a million rows while every other request waits. */
const ROWS_SCANNED_MAX = 5000;

/**
 * By finding, then by case. A case with several causes is listed under each. A filtered page may be short, or empty,
 * and still have a `next`.
 */
export function searchMismatches(store: Store, runId: string, filter: MismatchFilter = {}): Page<MismatchItem> {
  const { limit = PAGE_ITEMS } = filter;
  const { findingId, caseNumber, caseId, currency, cycleDays, day, gap } = mismatches;
  type Place = Pick<MismatchItem, "findingId" | "caseNumber">;
  const cursorAt = (place: Place) => `${place.caseNumber}:${place.findingId}`;
  // With the finding fixed, SQLite seeks only on a plain comparison of the case.
  const compared = (operator: ">" | "<=", place: Place) =>
    filter.findingId === undefined
      ? sql`(${findingId}, ${caseNumber}) ${sql.raw(operator)} (${place.findingId}, ${place.caseNumber})`
      : sql`${caseNumber} ${sql.raw(operator)} ${place.caseNumber}`;
  const ahead = and(
    eq(mismatches.runId, runId),
    when(filter.findingId, (value) => eq(findingId, value)),
    when(filter.cursor, (cursor) => {
      const [number = "", id = ""] = cursor.split(/:(.*)/);
      return compared(">", { findingId: id, caseNumber: cursorNumber(number) });
    }),
  );
  const wanted = and(
    when(filter.currency, (value) => eq(currency, value)),
    when(filter.cycleDays, (value) => eq(cycleDays, value)),
    when(filter.day, (value) => eq(day, value)),
    when(filter.gapMin, (value) => gte(sql`abs(${gap})`, value)),
  );
  const places = store.select({ findingId, caseNumber }).from(mismatches).where(ahead).orderBy(findingId, caseNumber);
  const horizon = wanted && places.limit(1).offset(ROWS_SCANNED_MAX).get();
  const rows = store
    .select({ findingId, caseNumber, caseId, currency, cycleDays, day, gap })
    .from(mismatches)
    .where(and(ahead, wanted, horizon && compared("<=", horizon)))
    .orderBy(findingId, caseNumber)
    .limit(limit + 1)
    .all();
  const { items, next } = pageOf(rows, limit, cursorAt);
  return { items, next: next ?? (horizon ? cursorAt(horizon) : null) };
}

/** An ended run's report as the JSON that is stored, to be sent on without parsing it. */
export function reportJson(store: Store, runId: string): string | undefined {
  const json = sql<string | null>`${runs.report}`;
  return store.select({ json }).from(runs).where(eq(runs.id, runId)).get()?.json ?? undefined;
}
