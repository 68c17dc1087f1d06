import type { Chart } from "../../billing/chart.js";
import { readLedger } from "../../billing/ledger.js";
import { oneStep } from "../../cases/life/life.js";
import type { Role } from "../../cases/request.js";
import type { Observation, Scenario } from "../../world/observation.js";
import { underFaults, worldProperties } from "./properties.js";

interface Play extends Scenario {
  role: Role;
  chart: Chart;
}

export interface PlayResult {
  /** What is wrong, by property. Empty if all is well. */
  broken: Record<string, string>;
  /** The properties that this scenario tested, and that held. */
  held: string[];
}

/** Checks one agent's play outside a run. */
export function checkPlay(play: Play, observation: Observation, properties = worldProperties): PlayResult {
  if (observation.outcome !== "answered") {
    const name = observation.outcome === "fault" ? observation.fault : observation.outcome;
    return { broken: { [name]: observation.message }, held: [] };
  }
  const { role, chart, case: played, schedule } = play;
  const { entries, trace } = observation;
  const agent = { name: "agent", role, chart, stateful: true, paid: false, simulated: false };
  const ledger = readLedger(entries, chart, played.currencyDecimals);
  const subject = { agent, case: oneStep(played), entries, ledger, schedule, trace };
  const result: PlayResult = { broken: {}, held: [] };
  for (const { name, check } of properties) {
    const verdict = check(subject);
    if (verdict === true) result.held.push(name);
    else if (typeof verdict === "string") result.broken[name] = verdict;
  }
  return result;
}

export function breaksUnderFaults(play: Play, observation: Observation): boolean {
  return Object.keys(checkPlay(play, observation, underFaults).broken).length > 0;
}
