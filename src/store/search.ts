import { and, asc, count, desc, eq, inArray, lt, type SQLWrapper, sql } from "drizzle-orm";
import { memory } from "../base/memory.js";
import { onceEach } from "../base/once-each.js";
import type { Finding, FindingKind, FindingStatus } from "../checks/finding.js";
import type { Revision, RunStatus, RunSummary, Totals, Verdict } from "../checks/report.js";
import type { Store } from "./database.js";
import type { FindingRow } from "./findings.js";
import { cursorNumber, PAGE_ITEMS, type Page, type Paging, pageOf, when } from "./paging.js";
import { findings, runs } from "./schema.js";
import { shards } from "./service-schema.js";

// Reports and examples can be large, so these queries have SQLite pick out the few fields that a list shows.

const field = (column: SQLWrapper, path: string) => sql`${column} ->> ${path}`;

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

const shardCount = sql`(select count(*) from ${shards} where run_id = runs.id)`;
/** Changes whenever a run does. Only a shard that comes late has a report written again. */
export const runVersion = sql<string>`concat_ws(' ', ${runs.id}, ${runs.createdAt}, ${runs.status}, ${runs.totals}, ${shardCount})`;

const runItems = memory<RunItem>(1000);

function readRunItem(store: Store, runId: string): RunItem {
  const { number, id, comparison, status, verdict, createdAt, totals } = runs;
  const found = sql<number | null>`json_array_length(${runs.report}, '$.findings')`;
  const { summary = "{}", ...row } =
    store
      .select({ number, id, comparison, status, verdict, createdAt, totals, findings: found, summary: runSummary })
      .from(runs)
      .where(eq(id, runId))
      .get() ?? {};
  return { ...JSON.parse(summary), ...row };
}

/** Newest first. */
export function searchRuns(store: Store, filter: RunFilter = {}): Page<RunItem> {
  const { limit = PAGE_ITEMS } = filter;
  const { number, id, comparison, status, verdict } = runs;
  const wanted = and(
    when(filter.cursor, (cursor) => lt(number, cursorNumber(cursor))),
    when(filter.comparison, (value) => eq(comparison, value)),
    when(filter.status, (value) => eq(status, value)),
    when(filter.verdict, (value) => eq(verdict, value)),
    ...(["commit", "branch", "pullRequest"] as const).map((name) =>
      when(filter[name], (value) => eq(field(runs.plan, name), value)),
    ),
  );
  // In one snapshot, so that a run can't end or be pruned between the two reads.
  const items = store.$client.transaction(() => {
    const rows = store
      .select({ id, version: runVersion })
      .from(runs)
      .where(wanted)
      .orderBy(desc(number))
      .limit(limit + 1);
    return rows.all().map((row) => runItems(store, row.version, () => readRunItem(store, row.id)));
  })();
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

/** A finding's row changes only when a run sees it or its status moves. */
const findingsVersion = onceEach((store: Store) => {
  const row = sql`concat_ws(' ', ${findings.id}, ${findings.status}, ${findings.lastRunId}, ${findings.lastSeenAt})`;
  return store
    .select({ text: sql<string | null>`group_concat(${row})` })
    .from(findings)
    .prepare();
});
const versions = memory<object>(1);

/** SQLite parses every finding's JSON to filter and sort them, so an answer is kept until a finding changes. */
function untilFindingsChange<T>(read: (store: Store, filter: FindingFilter) => T) {
  const answers = memory<T>(100);
  return (store: Store, filter: FindingFilter = {}): T => {
    const version = versions(store, findingsVersion(store).get()?.text ?? "", () => ({}));
    return answers(version, JSON.stringify(filter), () => read(store, filter));
  };
}

function findingsMatching({ comparison, statuses, kind, agent, text = "" }: FindingFilter) {
  const words = (text.match(/\S+/g) ?? []).slice(0, 20);
  return and(
    when(comparison, (value) => eq(findings.comparison, value)),
    when(statuses, (values) => inArray(findings.status, values)),
    when(kind, (value) => eq(field(findings.finding, "kind"), value)),
    when(agent, (value) => sql`${value} in (select value from json_each(${findings.finding}, '$.agents'))`),
    ...words.map((word) => sql`instr(${searchable}, lower(${word})) > 0`),
  );
}

/** Regressed, then open, accepted, ruled and fixed; within each, the newest and then the commonest first. */
export const searchFindings = untilFindingsChange((store, filter): Page<FindingItem> => {
  const { limit = PAGE_ITEMS, cursor = "0" } = filter;
  const offset = cursorNumber(cursor);
  const { id, comparison, status, firstRunId, firstSeenAt, lastRunId, lastSeenAt, finding } = findings;
  const summary = sql<string>`json_remove(${finding}, '$.example', '$.nearest')`;
  const rows = store
    .select({ id, comparison, status, firstRunId, firstSeenAt, lastRunId, lastSeenAt, summary })
    .from(findings)
    .where(findingsMatching(filter))
    .orderBy(urgency, desc(firstSeenAt), desc(field(finding, "cases")), asc(id))
    .limit(limit + 1)
    .offset(offset)
    .all();
  const items = rows.map(({ summary, ...row }): FindingItem => ({ ...JSON.parse(summary), ...row }));
  return pageOf(items, limit, () => offset + limit);
});

/** A status that no finding has is absent. */
export const countFindings = untilFindingsChange((store, filter): Partial<Record<FindingStatus, number>> => {
  const rows = store
    .select({ status: findings.status, count: count() })
    .from(findings)
    .where(findingsMatching(filter))
    .groupBy(findings.status)
    .all();
  return Object.fromEntries(rows.map((row) => [row.status, row.count]));
});

/** An ended run's report as the JSON that is stored, to be sent on without parsing it. */
export function reportJson(store: Store, runId: string): string | undefined {
  const json = sql<string | null>`${runs.report}`;
  return store.select({ json }).from(runs).where(eq(runs.id, runId)).get()?.json ?? undefined;
}
