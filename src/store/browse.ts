import { and, desc, eq, inArray, sql } from "drizzle-orm";
import type { AgentProfile } from "../observations/agent.js";
import type { ProviderReport } from "../observations/providers.js";
import type { AgentReport } from "../observations/report.js";
import type { Store } from "./database.js";
import { runs } from "./schema.js";

// A report holds every finding's examples, so SQLite picks out the part that a page shows.

const reportPart = <T>(path: string) => sql`${runs.report} -> ${path}`.mapWith((text): T => JSON.parse(text));

const judgedOnMain = (comparison: string) =>
  and(
    eq(runs.comparison, comparison),
    eq(runs.status, "finished"),
    sql`${runs.verdict} is not null and ${runs.plan} ->> 'onMain'`,
  );

export interface RunOutline {
  cases: number;
  agents: AgentProfile[];
}

/** By id. A run that has been pruned is absent. */
export function runOutlines(store: Store, ids: string[]): Map<string, RunOutline> {
  const agents = sql`${runs.plan} -> 'agents'`.mapWith((text): AgentProfile[] => JSON.parse(text));
  const rows = store.select({ id: runs.id, totals: runs.totals, agents }).from(runs).where(inArray(runs.id, ids)).all();
  return new Map(rows.map(({ id, totals, agents }) => [id, { cases: totals.cases, agents }]));
}

/** The agents as the main branch's latest run found them. */
export function latestAgents(store: Store, comparison: string) {
  return store
    .select({ runId: runs.id, at: runs.createdAt, agents: reportPart<AgentReport[]>("agents") })
    .from(runs)
    .where(judgedOnMain(comparison))
    .orderBy(desc(runs.number))
    .limit(1)
    .get();
}

/** The provider tables of the main branch's latest runs, oldest first. */
export function providerHistory(store: Store, comparison: string, limit: number) {
  return store
    .select({ runId: runs.id, at: runs.createdAt, providers: reportPart<ProviderReport>("providers") })
    .from(runs)
    .where(and(judgedOnMain(comparison), sql`json_array_length(${runs.report}, '$.providers.rows') > 0`))
    .orderBy(desc(runs.number))
    .limit(limit)
    .all()
    .reverse();
}
