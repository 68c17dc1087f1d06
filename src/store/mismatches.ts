import { setImmediate } from "node:timers/promises";
import { and, count, eq, gte, sql } from "drizzle-orm";
import type { MismatchRow } from "../checks/finding.js";
import type { Store } from "./database.js";
import { cursorNumber, is, PAGE_ITEMS, type Page, type Paging, pageOf, when } from "./paging.js";
import { mismatches } from "./schema.js";

export interface MismatchFilter extends Paging {
  findingId?: string;
  currency?: string;
  cycleDays?: number;
  day?: number;
  /** In minor units, either way. */
  gapMin?: number;
}

export type MismatchItem = MismatchRow & { findingId: string };

/** A filter that little meets would otherwise read a million rows while every other request waits. */
const ROWS_SCANNED_MAX = 5000;
const BATCH_ROWS = 500;
const DRAWN_MAX = 2000;

type Place = Pick<MismatchItem, "findingId" | "caseNumber">;
const cursorAt = (place: Place) => `${place.caseNumber}:${place.findingId}`;

/** By finding, then by case. A case with several causes is listed under each. Only the last page is short. */
export async function searchMismatches(
  store: Store,
  runId: string,
  filter: MismatchFilter = {},
): Promise<Page<MismatchItem>> {
  const { limit = PAGE_ITEMS } = filter;
  const items: MismatchItem[] = [];
  for (let { cursor } = filter; ; await setImmediate()) {
    const stretch = scan(store, runId, { ...filter, cursor, limit: limit + 1 - items.length });
    items.push(...stretch.items);
    if (items.length > limit || stretch.next === null) return pageOf(items, limit, cursorAt);
    cursor = stretch.next;
  }
}

/** A finding's indexed mismatches, the earliest cases first, a batch at a time. */
export function* mismatchBatches(store: Store, runId: string, findingId: string): Generator<MismatchItem[]> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const { items, next } = scan(store, runId, { findingId, cursor, limit: BATCH_ROWS });
    yield items;
    cursor = next;
  }
}

/** Enough to draw a finding's map from, however many are indexed. */
export const mismatchesToDraw = (store: Store, runId: string, findingId: string): MismatchRow[] =>
  scan(store, runId, { findingId, limit: DRAWN_MAX }).items;

export function countMismatches(store: Store, runId: string, findingId: string): number {
  const wanted = and(eq(mismatches.runId, runId), eq(mismatches.findingId, findingId));
  return store.select({ count: count() }).from(mismatches).where(wanted).get()?.count ?? 0;
}

export const indexedIn = (store: Store, runId: string) => (findingId: string) => ({
  count: countMismatches(store, runId, findingId),
  batches: mismatchBatches(store, runId, findingId),
});

/** Under a filter it stops after `ROWS_SCANNED_MAX` rows, so it may find nothing and still have a `next`. */
function scan(store: Store, runId: string, filter: MismatchFilter): Page<MismatchItem> {
  const { limit = PAGE_ITEMS } = filter;
  const { findingId, caseNumber, caseId, currency, cycleDays, day, gap } = mismatches;
  // With the finding fixed, SQLite seeks only on a plain comparison of the case.
  const compared = (operator: ">" | "<=", place: Place) =>
    filter.findingId === undefined
      ? sql`(${findingId}, ${caseNumber}) ${sql.raw(operator)} (${place.findingId}, ${place.caseNumber})`
      : sql`${caseNumber} ${sql.raw(operator)} ${place.caseNumber}`;
  const ahead = and(
    eq(mismatches.runId, runId),
    is(findingId, filter.findingId),
    when(filter.cursor, (cursor) => {
      const [number = "", id = ""] = cursor.split(/:(.*)/);
      return compared(">", { findingId: id, caseNumber: cursorNumber(number) });
    }),
  );
  const wanted = and(
    is(currency, filter.currency),
    is(cycleDays, filter.cycleDays),
    is(day, filter.day),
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
