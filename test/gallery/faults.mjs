import { amountFaults } from "./amount-faults.mjs";
import { historyFaults } from "./history-faults.mjs";
import { timeFaults } from "./time-faults.mjs";

/**
 * Faults modelled on those that billing systems have really had, each a change to the steps of the correct agent.
 *
 * - `causes`: the dimension or property that names it, any one of them. Without one it is an unexplained finding.
 * - `also`: what else may truly be reported beside it.
 * - `needs`: the features without which it can't show.
 * - `oddPrice`: it can't show on round prices.
 * - `rare`: uniform sampling seldom reaches it.
 */
export const faults = Object.entries({ ...timeFaults, ...amountFaults, ...historyFaults }).map(([name, fault]) => ({
  name,
  causes: [],
  also: [],
  needs: [],
  rare: false,
  ...fault,
}));
