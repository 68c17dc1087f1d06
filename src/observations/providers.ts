import type { Observation } from "./observation.js";

/** How one agent did on one of a run's cases. Probes, replays and shrinking are never scored. */
export interface CaseScore {
  agent: string;
  caseNumber: number;
  /** By trial. `held` is undefined where the agent was unavailable or the case unsupported. */
  trials: ({ held: boolean | undefined } & Pick<Observation, "usage" | "latencyMs">)[];
}

/** The nightly table: each provider's reliability, cost and latency, and the tests between them. */
export interface ProviderReport {
  rows: { provider: string }[];
}

/** Limits on a whole run. Reaching one stops it cleanly. */
export interface Budget {
  costUsdMax?: number;
  callsMax?: number;
  secondsMax?: number;
}
