import type { Observation } from "../world/observation.js";

/** How one agent did on one of a run's cases. Probes, replays and shrinking are never scored. */
export interface CaseScore {
  agent: string;
  caseNumber: number;
  /** By trial. `held` is undefined where the agent was unavailable or the case unsupported. */
  trials: ({ held: boolean | undefined } & Pick<Observation, "usage" | "latencyMs">)[];
}

/** One provider's agents, scored together: a trial holds when all of them keep every property and ruling. */
export interface ProviderRow {
  provider: string;
  agents: string[];
  simulated: boolean;
  /** Cases with at least one scored trial. */
  cases: number;
  /** Trials left out of every rate, because an agent was unavailable or didn't support the case. */
  trialsExcluded: number;
  /** The mean over cases of the share of their trials that held. Null when no case was scored. */
  share: number | null;
  /** At 95%. */
  interval: [low: number, high: number] | null;
  /** The chance that k trials of one case all hold, for each k from 1. */
  passK: { k: number; value: number }[];
  /** Cases that held in some trials and not in others. */
  casesFlaky: number;
  /** Cases that held in no trial. */
  casesFailing: number;
  /** When nothing failed, the failure rate is below this with 95% confidence. */
  failureRateMax?: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Of the scored cases' calls whose price is known: a lower bound if `callsUnpriced` > 0. Null when none is. */
  costUsd: number | null;
  callsUnpriced: number;
  latencyMs: { median: number; p95: number } | null;
  /** Against the previous run. `p` is corrected for the number of providers. */
  change?: { previousShare: number; p: number; verdict: "better" | "worse" | "noise" };
}

/** Two providers on the cases that both were scored on. */
export interface ProviderPair {
  first: string;
  second: string;
  cases: number;
  /** Cases on which one held in more of its trials than the other. */
  firstAhead: number;
  secondAhead: number;
  /** Exact McNemar, and the same after Holm's correction for the number of pairs. */
  p: number;
  adjustedP: number;
  /** Null when the difference could be noise. */
  better: string | null;
}

/** The nightly table: each provider's reliability, cost and latency, and the tests between them. */
export interface ProviderReport {
  /** The most reliable first. */
  rows: ProviderRow[];
  pairs: ProviderPair[];
  /** The run that each row's `change` is measured against. */
  previousRunId?: string;
}

/** Limits on a whole run. Reaching one stops it cleanly. */
export interface Budget {
  costUsdMax?: number;
  callsMax?: number;
  secondsMax?: number;
}

/** What a run is expected to cost, before it starts. Probes and shrinking come on top. */
export interface Estimate {
  cases: number;
  trials: number;
  /** `costUsd` runs from a model that doesn't reason to one that does. Null when the price is unknown. */
  agents: { agent: string; simulated: boolean; calls: number; costUsd: [low: number, high: number] | null }[];
  budget: Budget;
}
