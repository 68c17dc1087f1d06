import { UsageError } from "../base/usage-error.js";
import { moneyOf } from "../cases/case.js";
import { sameRest } from "../policy/match.js";
import type { Observation, Recorded } from "../world/observation.js";
import type { Hit } from "./cause.js";
import { closeness, comparePair } from "./compare-pair.js";
import { sameTotals } from "./diff.js";
import { Hits } from "./hits.js";
import { ledgerProperties, soundnessProperties } from "./ledger-properties.js";
import type { AgentLens, Lens } from "./lens.js";
import { checkCharge, checkRulings } from "./own-policy.js";
import type { CheckResult, PairProperty, Property } from "./property.js";
import { customerGain, Reading, Sitting } from "./reading.js";
import { asAskedProperties } from "./world/as-asked.js";
import { worldPairProperties, worldProperties } from "./world/properties.js";
import { stakeUnderFaults } from "./world/stake.js";

export type Outcome = "matched" | "mismatched" | "errored" | "skipped";

export interface Judgement {
  outcome: Outcome;
  hits: readonly Hit[];
  /** By agent: the answer that was compared, if it gave a legible one and kept to it in every trial. */
  readings: (Reading | undefined)[];
}

const chargeCheck = {
  name: "charge",
  statement: "The charge for a paid plan follows the same policy as the agent's credit.",
};

/** Everything that is counted for each agent, in the order of `Judge.counts`. */
export function countedChecks(own: Property[]): Pick<Property, "name" | "statement" | "stateful">[] {
  const ofPairs = worldPairProperties.map((property) => ({ ...property, stateful: true }));
  return [...ledgerProperties, ...own, ...worldProperties, ...ofPairs, chargeCheck];
}

/** A pure function of what was recorded: it names the causes of each case, and counts the checks that it makes. */
export class Judge {
  /** By agent, then two numbers for each of `countedChecks`: how often it was checked, and how often it failed. */
  readonly counts: number[][];
  private readonly hits: Hits;
  private readonly properties: Property[][];
  private readonly firstPairCheck: number;

  constructor(
    readonly lens: Lens,
    private readonly own: Property[] = [],
  ) {
    this.hits = new Hits(lens);
    const pure = [...ledgerProperties, ...own];
    this.properties = lens.agents.map(({ profile }) => [
      ...pure,
      ...(profile.stateful ? worldProperties : asAskedProperties),
    ]);
    this.firstPairCheck = pure.length + worldProperties.length;
    this.counts = lens.agents.map(() => Array<number>(2 * countedChecks(own).length).fill(0));
  }

  /** With `alone`, only that agent was asked, and leaving its own policy is enough to count against it. */
  judge(recorded: Recorded, alone?: number): Judgement {
    const { lens, hits } = this;
    const sitting = new Sitting(recorded);
    const readings = new Array<Reading | undefined>(lens.agents.length);
    for (let place = 0; place < readings.length; place++) {
      readings[place] = this.readTrials(place, sitting, recorded.observations[place] ?? []);
    }

    for (const pair of lens.pairs) {
      const first = readings[pair.places[0]];
      const second = readings[pair.places[1]];
      if (!first || !second) continue;
      comparePair(lens, pair, sitting, [first, second], hits);
      if (first.trace && second.trace && first.holds && second.holds)
        this.compareTraces(pair.places, sitting, first, second);
    }
    for (let place = 0; place < readings.length; place++) {
      const reading = readings[place];
      if (!reading) continue;
      const agent = lens.agents[place] as AgentLens;
      if (reading.role === "proration" && !hasTwin(reading, readings)) {
        this.count(
          place,
          this.firstPairCheck + worldPairProperties.length,
          checkCharge(agent, place, sitting, reading, hits),
        );
      }
      checkRulings(agent, place, sitting, reading, hits);
      if (place === alone && agent.policy && closeness(agent, reading, reading.creditOnly) === "miss")
        hits.unexplained(sitting, place, "amounts", 0);
    }
    const found = hits.take();
    return { outcome: found.length > 0 ? "mismatched" : this.outcomeOf(recorded), hits: found, readings };
  }

  /** Whether one trial holds every property and ruling, and keeps to the agent's policy or, lacking one, to a peer. */
  holds(
    recorded: Recorded,
    place: number,
    observation: Observation,
    peers: (Reading | undefined)[],
  ): boolean | undefined {
    if (this.isOutage(place, observation) || observation.outcome === "unsupported") return undefined;
    const agent = this.lens.agents[place] as AgentLens;
    const sitting = new Sitting(recorded);
    const reading = this.read(place, sitting, observation);
    if (reading) checkRulings(agent, place, sitting, reading, this.hits);
    if (this.hits.take().length > 0 || !reading) return false;
    if (agent.policy && closeness(agent, reading, false) !== "miss") return true;
    const agrees = (peer: Reading | undefined, other: number) =>
      other !== place &&
      peer?.observed.credit === reading.observed.credit &&
      (peer.role !== reading.role || sameRest(peer.observed, reading.observed));
    return (!agent.policy || agent.houseRule) && peers.some(agrees);
  }

  isOutage(place: number, observation: Observation): boolean {
    if (observation.outcome !== "fault") return observation.outcome === "unavailable";
    return observation.fault === "timeout" && (this.lens.agents[place] as AgentLens).mostlyTimesOut;
  }

  private outcomeOf({ observations }: Recorded): Outcome {
    let answering = 0;
    for (let place = 0; place < observations.length; place++) {
      let answered = false;
      for (const observation of observations[place] as Observation[]) {
        if (observation.outcome === "answered") answered = true;
        else if (observation.outcome !== "unsupported") return "errored";
      }
      if (answered) answering++;
    }
    return answering < 2 ? "skipped" : "matched";
  }

  private readTrials(place: number, sitting: Sitting, trials: Observation[]): Reading | undefined {
    if (trials.length === 1) return this.read(place, sitting, trials[0] as Observation);
    const own = trials.filter((trial) => trial.outcome !== "unsupported" && !this.isOutage(place, trial));
    const readings = own.flatMap((trial) => this.read(place, sitting, trial) ?? []);
    const [first] = readings;
    const other = readings.find((reading) => first && !sameTotals(reading.ledger, first.ledger));
    if (!first || !other) return first;
    const [one, another] = [first, other].map(
      ({ observed: { credit, charge } }) =>
        `${moneyOf(first.case, credit)}${charge ? ` and charged ${moneyOf(first.case, charge)}` : ""}`,
    );
    const message =
      one === another
        ? "Asked again, it posted to other accounts."
        : `It credited ${one}; asked again, it credited ${another}.`;
    this.hits.unstable(place, customerGain(other.observed, false) - customerGain(first.observed, false), message);
    return undefined;
  }

  private read(place: number, sitting: Sitting, observation: Observation): Reading | undefined {
    if (observation.outcome !== "answered") {
      if (observation.outcome === "fault" && !this.isOutage(place, observation)) {
        this.hits.violation(place, observation.fault, 0, observation.message);
      }
      return undefined;
    }
    const { profile, fit, ruled } = this.lens.agents[place] as AgentLens;
    const reading = new Reading(sitting, profile, observation.entries, observation.trace, fit, ruled);
    const properties = this.properties[place] as Property[];
    for (let index = 0; index < properties.length; index++) {
      const property = properties[index] as Property;
      const isOwn = index >= ledgerProperties.length && index < ledgerProperties.length + this.own.length;
      const result = isOwn ? checkOwn(property, reading) : property.check(reading);
      if (!this.count(place, index, result)) continue;
      reading.holds = false;
      if (index < soundnessProperties.length) reading.creditOnly = true;
      this.hits.violation(
        place,
        property.name,
        property.stateful && !isOwn && !asAskedProperties.includes(property) ? stakeUnderFaults(reading) : 0,
        result || "",
      );
    }
    return reading.legible ? reading : undefined;
  }

  private compareTraces(places: [number, number], sitting: Sitting, first: Reading, second: Reading): void {
    for (let index = 0; index < worldPairProperties.length; index++) {
      const property = worldPairProperties[index] as PairProperty;
      const result = property.check(first, second);
      this.count(places[0], this.firstPairCheck + index, result);
      if (this.count(places[1], this.firstPairCheck + index, result)) {
        this.hits.unexplained(sitting, undefined, `faults:${property.name}`, 0, result || property.statement);
      }
    }
  }

  /** True if the check failed. */
  private count(place: number, check: number, result: CheckResult): result is string | false {
    if (result === undefined) return false;
    const counts = this.counts[place] as number[];
    (counts[2 * check] as number)++;
    if (result !== true) (counts[2 * check + 1] as number)++;
    return result !== true;
  }
}

function hasTwin(reading: Reading, readings: (Reading | undefined)[]): boolean {
  for (const other of readings) if (other !== reading && other?.role === reading.role) return true;
  return false;
}

function checkOwn(property: Property, reading: Reading): CheckResult {
  let result: unknown;
  try {
    result = property.stateful && !reading.trace ? undefined : property.check(reading);
  } catch (error) {
    throw new UsageError(
      `Your property "${property.name}" threw on case ${reading.case.id}: ${error}. Return a sentence to fail it.`,
    );
  }
  if (result === undefined || typeof result === "boolean" || typeof result === "string") return result;
  throw new UsageError(
    `Your property "${property.name}" returned ${result}. Return true, false, a sentence, or undefined where it doesn't apply.`,
  );
}
