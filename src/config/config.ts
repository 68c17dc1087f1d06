import type { AgentSpec } from "../adapters/spec.js";
import type { CaseSettings } from "../cases/features/index.js";
import type { Property } from "../checks/property.js";
import type { Budget } from "../checks/scores.js";
import type { Ruled } from "../policy/dimensions.js";
import type { CaseFileSettings } from "./case-file/settings.js";
import type { ServiceSettings } from "./service.js";

/** A comparison with every default, and every setting that it inherits from the top of the file, filled in. */
export interface Comparison {
  name: string;
  /** One or more. */
  agents: AgentSpec[];
  settings: CaseSettings;
  /** How many cases a run has unless it says otherwise. */
  cases: number;
  /** Absent: a new one for each run. "date": the day in UTC as YYYYMMDD. */
  seed?: number | "date";
  caseFile: CaseFileSettings;
  trials: number;
  /** The rulings that the configuration states, for each role. */
  policy: Ruled;
  /** An absolute path. Its rulings are merged with the stored ones. */
  policyFile?: string;
  /** The user's own. */
  properties: Property[];
  /** Fields of an entry that are never compared. */
  ignoreFields: string[];
  /** `net` compares only the credit and the net movement, as suits a vendor that keeps other accounts. */
  compare: "ledger" | "net";
  erroredMax: number;
  /** How many of each finding's mismatches are indexed for browsing. */
  mismatchesMax: number;
  budget: Budget;
  concurrency?: number;
}

export type ComparisonSettings = Omit<Comparison, "name" | "agents">;

/** A configuration that has been checked. */
export interface Config {
  /** Absent when it was passed as an object. */
  path?: string;
  directory: string;
  agents: Record<string, AgentSpec>;
  /** Empty when the file names none and has more than two agents. */
  comparisons: Record<string, Comparison>;
  /** The settings at the top of the file, for work on one agent alone. */
  defaults: ComparisonSettings;
  /** An absolute path. */
  database: string;
  /** A run from any other branch, or from a pull request, changes no finding's state. */
  mainBranch: string;
  service: ServiceSettings;
}
