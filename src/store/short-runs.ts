import { and, eq, gte, inArray, sql } from "drizzle-orm";
import type { Store } from "./database.js";
import { runs } from "./schema.js";
import { shards } from "./service-schema.js";

/** The ids of the main branch's runs that came as bundles since this time, and were judged with cases missing. */
export function shortRunsSince(store: Store, since: Date): string[] {
  const wanted = and(
    gte(runs.createdAt, since.toISOString()),
    eq(runs.status, "finished"),
    inArray(runs.id, store.select({ id: shards.runId }).from(shards)),
    sql`${runs.plan} ->> 'onMain' and ${runs.totals} ->> 'cases' < ${runs.plan} ->> 'cases'`,
  );
  const rows = store.select({ id: runs.id }).from(runs).where(wanted).orderBy(runs.number).all();
  return rows.map(({ id }) => id);
}
