import type { Finding, FindingStatus } from "../checks/finding.js";
import type { Ruled } from "../policy/dimensions.js";
import type { Scenario } from "../world/observation.js";
import type { Ruling } from "./ruling.js";

/** What is known of a comparison before a run. */
export interface Knowledge {
  rulings: Ruling[];
  /** The rulings that the configuration states. */
  policy: Ruled;
  findings: { status: FindingStatus; finding: Finding; scenarios: Scenario[] }[];
}
