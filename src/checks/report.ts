import type { Feature } from "../cases/features.js";
import type { AgentProfile } from "../world/agent.js";
import type { Finding } from "./finding.js";
import type { ProviderReport } from "./scores.js";

export const runStatuses = ["queued", "running", "finished", "cancelled", "failed"] as const;
export type RunStatus = (typeof runStatuses)[number];
export type Verdict = "pass" | "fail" | "inconclusive";

/** Where the code under test came from. */
export interface Revision {
  commit?: string;
  branch?: string;
  pullRequest?: number;
}

export interface RunSummary extends Revision {
  id: string;
  comparison: string;
  seed: number;
  status: RunStatus;
  /** How many cases were asked for; for a cases file, known once it has been read. */
  casesPlanned: number;
  /** Its cases came from a file. */
  fromFile?: boolean;
  shard?: { index: number; count: number };
  createdAt: string;
  finishedAt?: string;
  durationMs?: number;
  /** Why the run's status is `failed`. */
  error?: string;
}

/** The four outcomes sum to `cases`. */
export interface Totals {
  cases: number;
  matched: number;
  mismatched: number;
  errored: number;
  skipped: number;
}

export interface PropertyResult {
  name: string;
  statement: string;
  checked: number;
  failed: number;
  /** The agents on which no case tested it. */
  notTested: string[];
}

export interface AgentReport extends AgentProfile {
  /**
   * The policy that it was found to follow, or null if it follows no known one. A dimension that makes no difference
   * to it is absent; one that the evidence leaves open is "undetermined".
   */
  policy: Record<string, string> | null;
  /** For each ruled dimension. `departs`: it conforms, but for cases where it follows no policy that the rulings allow. */
  conformance: Record<string, "conforms" | "violates" | "departs" | "does-not-apply" | "not-checked">;
  /** Why its calls errored or were skipped, commonest first. */
  problems: { outcome: "errored" | "skipped"; message: string; count: number }[];
}

export interface Report {
  run: RunSummary;
  /** Null until the run ends, and for a shard, which only records. */
  verdict: Verdict | null;
  /** What keeps the run from passing even if no finding fails, one sentence each. */
  reasons: string[];
  /** Worth knowing, and failing nothing. */
  notes: string[];
  totals: Totals;
  agents: AgentReport[];
  features: { varied: Feature[]; notVaried: Feature[] };
  properties: PropertyResult[];
  /** Failing ones first. */
  findings: Finding[];
  /** Agent calls outside `totals`. */
  extraCalls: { regression: number; probes: number; shrinking: number };
  providers?: ProviderReport;
}

export const exitCodes = { pass: 0, fail: 1, usage: 2, inconclusive: 3 } as const;
