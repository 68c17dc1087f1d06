import { eq, sql } from "drizzle-orm";
import { UsageError } from "../base/usage-error.js";
import type { FindingStatus, Mismatch } from "../checks/finding.js";
import type { Store } from "./database.js";
import { findings, mismatches } from "./schema.js";

/** `status` is current; `finding.status` is what the last run that saw it reported. */
export type FindingRow = typeof findings.$inferSelect;

export function findFinding(store: Store, id: string): FindingRow | undefined {
  return store.select().from(findings).where(eq(findings.id, id)).get();
}

export function requireFinding(store: Store, id: string): FindingRow {
  const row = findFinding(store, id);
  if (!row) throw new UsageError(`This database has no finding "${id}". List them with: ledgerdiff findings`);
  return row;
}

export function listFindings(store: Store, comparison?: string): FindingRow[] {
  const wanted = comparison === undefined ? undefined : eq(findings.comparison, comparison);
  return store.select().from(findings).where(wanted).orderBy(findings.firstSeenAt, findings.id).all();
}

export function saveFinding(store: Store, row: FindingRow): void {
  const { firstRunId, firstSeenAt, ...latest } = row;
  store.insert(findings).values(row).onConflictDoUpdate({ target: findings.id, set: latest }).run();
}

export function setFindingStatus(store: Store, id: string, status: FindingStatus): void {
  store.update(findings).set({ status }).where(eq(findings.id, id)).run();
}

export function saveMismatches(store: Store, runId: string, findingId: string, rows: Mismatch[]): void {
  const { placeholder } = sql;
  const insert = store
    .insert(mismatches)
    .values({
      runId,
      findingId,
      caseNumber: placeholder("caseNumber"),
      caseId: placeholder("caseId"),
      currency: placeholder("currency"),
      cycleDays: placeholder("cycleDays"),
      day: placeholder("day"),
      gap: placeholder("gap"),
    })
    .onConflictDoNothing()
    .prepare();
  for (const row of rows) insert.run({ ...row });
}
