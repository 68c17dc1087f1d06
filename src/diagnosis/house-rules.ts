import { closeness } from "../checks/compare-pair.js";
import type { Condition } from "../checks/finding.js";
import type { AgentLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { dated, findTriggers } from "../checks/triggers.js";
import type { Inquiry } from "./inquiry.js";

/** By agent: its answers that leave every known policy, with the same credit as another agent's that does. */
export function sharedDepartures({ evidence, judge, lens }: Inquiry): Map<number, Reading[]> {
  const shared = new Map<number, Reading[]>();
  for (const recorded of evidence) {
    const departures = judge
      .judge(recorded)
      .readings.map((reading, place) =>
        reading && closeness(lens.agents[place] as AgentLens, reading, true) === "miss" ? reading : undefined,
      );
    for (const [place, reading] of departures.entries()) {
      if (
        !reading ||
        !departures.some((other) => other !== reading && other?.observed.credit === reading.observed.credit)
      )
        continue;
      shared.set(place, [...(shared.get(place) ?? []), reading]);
    }
  }
  return shared;
}

/** What the cases of a house rule share, which lets a reader see whether it is a bug that both agents have. */
export function triggersOfDepartures(
  { evidence, judge }: Inquiry,
  place: number,
  departures: Reading[],
): Condition[][] {
  const departed = new Set(departures.map((reading) => reading.case));
  const kept = evidence.filter(
    (recorded) => !departed.has(recorded.case) && judge.judge(recorded).readings[place]?.ledger.credit,
  );
  const rate = departed.size / (departed.size + kept.length);
  return findTriggers(
    [...departed].map(dated),
    kept.map((recorded) => dated(recorded.case)),
    rate,
  );
}
