import type { Finding } from "../checks/finding.js";
import type { Ruled } from "../policy/dimensions.js";
import type { Scenario } from "../world/observation.js";
import type { Rulebook } from "./rulebook.js";
import type { Ruling } from "./ruling.js";
import type { Evidence } from "./status.js";

export interface KeptScenario extends Scenario {
  /** For a case with metadata: the agents that first got it. */
  givenTo?: string[];
}

export interface KnownFinding extends Evidence<Finding> {
  /** The cases that must pass before it counts as fixed. */
  scenarios: KeptScenario[];
  lastRunId?: string;
}

/** What is known of a comparison before a run. */
export interface RulingsAndFindings {
  rulings: Ruling[];
  /** The rulings that the configuration states. */
  policy: Ruled;
  /** The main branch's. */
  findings: KnownFinding[];
  /** For a run of another branch: what its own earlier runs added. */
  branchFindings?: KnownFinding[];
}

/** The same, with what it comes to today. */
export interface Known extends RulingsAndFindings, Rulebook {
  /** The main branch's findings and the branch's own, each with its status. */
  earlier: KnownFinding[];
}
