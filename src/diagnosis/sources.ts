import type { CaseSettings } from "../cases/features/index.js";
import type { CauseTally } from "../checks/cause-tally.js";
import type { Expectations } from "../checks/expectations.js";
import type { Finding } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { Tally } from "../checks/tally.js";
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

/** The first cases of a run, to which the agents' policies are fitted. */
export const FITTED_CASES = 256;
/** How many of a cause's cases are at hand for explaining it, however few the user wants indexed. */
export const SAMPLES_MAX = 48;

export interface RunOutline {
  comparison: string;
  agents: AgentProfile[];
  settings: CaseSettings;
  seed: number;
  cases: number;
  trials: number;
  onMain?: boolean;
  casesFile?: string;
  baseline?: Finding[];
}

/** A run's cases, which may be too many to hold. */
export interface RunCases {
  readonly plan: RunOutline;
  /** Judges the first `cases`, recording those that are not stored yet. */
  tally(expectations: Expectations, cases?: number): Promise<Tally>;
  /** The cases with these numbers, which must be in order. */
  casesNumbered(caseNumbers: number[]): Recorded[];
}

/** What the agents have answered. */
export interface Evidence {
  /** The cases to fit policies to. */
  cases: Recorded[];
  /** Cases kept from earlier runs, which were picked for having gone wrong. */
  replayed?: Recorded[];
  /** Without a run there is nothing left over to explain, and the agents are only fitted. */
  run?: RunCases;
}

export function samplesOf(run: RunCases, { rows }: CauseTally, count = SAMPLES_MAX): Recorded[] {
  return run.casesNumbered(rows.slice(0, count).map(({ caseNumber }) => caseNumber));
}
