import type { CaseSettings } from "../cases/features/index.js";
import type { Finding } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { AgentProfile } from "../world/agent.js";
import type { Observation, Recorded, Scenario } from "../world/observation.js";

// What a diagnosis needs of the run that it serves.

export type Purpose = "cases" | keyof Report["extraCalls"];

export interface Asking {
  purpose: Purpose;
  /** Places in the comparison. Default: every agent. */
  places?: number[];
  trials?: number;
  /** Above the run's own trials, to ask afresh about a case that has been answered. */
  firstTrial?: number;
}

/** The running agents. */
export interface Asker {
  readonly calls: Record<Purpose, number>;
  /** Why no more of the run's cases are asked. */
  readonly stopped: string | undefined;
  ask(scenarios: Scenario[], asking: Asking): Promise<Recorded[]>;
  askAfresh(place: number, scenario: Scenario): Promise<Observation | undefined>;
  mostlyTimesOut(place: number): boolean;
}

/** How many of a cause's cases are at hand for explaining it, however few the user wants indexed. */
export const SAMPLES_MAX = 48;

export interface StoredCases {
  /** The cases with these numbers, which must be in order. */
  casesNumbered(caseNumbers: number[]): Recorded[];
}

export interface RunOutline {
  comparison: string;
  agents: AgentProfile[];
  settings: CaseSettings;
  seed: number;
  cases: number;
  onMain?: boolean;
  casesFile?: string;
  baseline?: Finding[];
}
