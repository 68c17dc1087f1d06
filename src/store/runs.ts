import { and, desc, eq, isNotNull, lt, sql } from "drizzle-orm";
import { UsageError } from "../base/usage-error.js";
import { features } from "../cases/features.js";
import type { Report } from "../checks/report.js";
import type { Store } from "./database.js";
import type { RunDetails, RunPlan } from "./run-plan.js";
import { runs } from "./schema.js";

export type RunRow = typeof runs.$inferSelect;

export function insertRun(store: Store, id: string, plan: RunPlan, createdAt: string): void {
  const totals = { cases: 0, matched: 0, mismatched: 0, errored: 0, skipped: 0 };
  store.insert(runs).values({ id, comparison: plan.comparison, status: "queued", createdAt, plan, totals }).run();
}

export function findRun(store: Store, id: string): RunRow | undefined {
  return store.select().from(runs).where(eq(runs.id, id)).get();
}

export function requireRun(store: Store, id: string): RunRow {
  const row = findRun(store, id);
  if (!row) throw new UsageError(`This database has no run "${id}". Check the id, and --db.`);
  return row;
}

export interface RunFilter {
  comparison?: string;
  /** A run's number. */
  before?: number;
  onMain?: true;
  /** The id of a finding that its report has. */
  reporting?: string;
}

/** The newest run that finished with a verdict and meets the filter. */
export function latestRun(store: Store, { comparison, before, onMain, reporting }: RunFilter): RunRow | undefined {
  const wanted = and(
    eq(runs.status, "finished"),
    isNotNull(runs.verdict),
    comparison === undefined ? undefined : eq(runs.comparison, comparison),
    before === undefined ? undefined : lt(runs.number, before),
    onMain && sql`${runs.plan} ->> 'onMain'`,
    reporting === undefined ? undefined : sql`instr(${runs.report}, ${`"id":${JSON.stringify(reporting)}`}) > 0`,
  );
  return store.select().from(runs).where(wanted).orderBy(desc(runs.number)).limit(1).get();
}

export function comparisonsRun(store: Store): string[] {
  const rows = store.selectDistinct({ comparison: runs.comparison }).from(runs).all();
  return rows.map(({ comparison }) => comparison);
}

export function updateRun(store: Store, id: string, change: Partial<Omit<RunRow, "id" | "number">>) {
  store.update(runs).set(change).where(eq(runs.id, id)).run();
}

export function saveReport(store: Store, report: Report, details?: RunDetails): void {
  const { run, verdict, totals } = report;
  store.update(runs).set({ status: run.status, verdict, totals, report, details }).where(eq(runs.id, run.id)).run();
}

/** The final report, or the report so far. */
export function reportOf(row: RunRow): Report {
  if (row.report) return row.report;
  const { id, status, createdAt, totals } = row;
  const { comparison, seed, cases, shard, commit, branch, pullRequest, agents, settings } = row.plan;
  return {
    run: { id, comparison, seed, status, casesPlanned: cases, shard, commit, branch, pullRequest, createdAt },
    verdict: null,
    reasons: [],
    notes: [],
    totals,
    agents: agents.map((agent) => ({ ...agent, policy: null, conformance: {}, problems: [] })),
    features: { varied: settings.features, notVaried: features.filter((name) => !settings.features.includes(name)) },
    properties: [],
    findings: [],
    extraCalls: { regression: 0, probes: 0, shrinking: 0 },
  };
}
