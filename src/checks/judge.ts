import { UsageError } from "../base/usage-error.js";
import { moneyOf } from "../cases/case.js";
import { type KeptPart, keptParts } from "../world/holdings.js";
import type { Observation, Recorded } from "../world/observation.js";
import { type Answer, Blaming } from "./blame.js";
import { breakage } from "./breakage.js";
import { causeKey, type Hit, isShared } from "./cause.js";
import { comparePair } from "./compare-pair.js";
import { checkRulings, type Departure, departureOf, distance } from "./conformance.js";
import { sameTotals } from "./diff.js";
import { Hits } from "./hits.js";
import { ledgerProperties, listPrice, soundnessProperties } from "./ledger-properties.js";
import type { AgentLens, Lens } from "./lens.js";
import type { CheckResult, PairProperty, Property } from "./property.js";
import { customerGain, hasOnlyCharge, Reading, Sitting } from "./reading.js";
import { checkAccounts } from "./strays.js";
import { waysOfEnding } from "./ways.js";
import { asAskedProperties } from "./world/as-asked.js";
import { worldPairProperties, worldProperties } from "./world/properties.js";
import { stakeUnderFaults } from "./world/stake.js";

export type Outcome = "matched" | "mismatched" | "errored" | "skipped";

export interface Judgement {
  outcome: Outcome;
  hits: readonly Hit[];
  /** By agent: the answer that was compared, if it gave a legible one and kept to it in every trial. */
  readings: (Reading | undefined)[];
  departures: (Departure | undefined)[];
}

const NO_DEPARTURES: never[] = [];
const NO_BLAME: never[] = [];

export function answersIn(lens: Lens, { readings, departures }: Pick<Judgement, "readings" | "departures">): Answer[] {
  return lens.agents.flatMap((agent, place) => {
    const reading = readings[place];
    return reading ? { place, agent, reading, departure: departures[place] } : [];
  });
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

/** The parts that an agent was seen to write, from its row of `Judge.counts`. */
export const writtenIn = (counts: number[] = []): KeptPart[] =>
  keptParts.filter((_, at) => counts.at(at - keptParts.length));

/** A pure function of what was recorded: it names the causes of each case, and counts the checks that it makes. */
export class Judge {
  /**
   * By agent, then two numbers for each of `countedChecks`: how often it was checked, and how often it failed. Last come
   * how often it wrote each of `keptParts`.
   */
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
    this.counts = lens.agents.map(() => Array<number>(2 * countedChecks(own).length + keptParts.length).fill(0));
  }

  judge(recorded: Recorded): Judgement {
    const { lens, hits } = this;
    const sitting = new Sitting(recorded);
    const readings = new Array<Reading | undefined>(lens.agents.length);
    let departures: (Departure | undefined)[] = NO_DEPARTURES;
    for (let place = 0; place < readings.length; place++) {
      const reading = this.readTrials(place, sitting, recorded.observations[place] ?? []);
      const departure = reading && departureOf(lens.agents[place] as AgentLens, reading);
      readings[place] = reading;
      if (departure) departures = Object.assign([...departures], { [place]: departure });
    }
    const blamedForRest =
      departures.length > 0
        ? new Blaming(lens, sitting, answersIn(lens, { readings, departures }), hits).lay()
        : NO_BLAME;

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
      if (agent.yardstick && hasOnlyCharge(reading, readings)) {
        const blame = blamedForRest[place];
        this.count(place, this.firstPairCheck + worldPairProperties.length, blame === "shared" ? undefined : !blame);
      }
      checkRulings(agent, place, sitting, reading, hits);
    }
    checkAccounts(lens, sitting, readings, departures, hits);
    const found = hits.take();
    const isMismatch = found.length > 0 && !found.every((hit) => this.isTolerated(hit));
    return { outcome: isMismatch ? "mismatched" : this.outcomeOf(recorded), hits: found, readings, departures };
  }

  /** Whether one trial holds every property and conforms. Undefined if it was not an answer of the agent's own. */
  holds(recorded: Recorded, place: number, observation: Observation): boolean | undefined {
    if (this.isOutage(place, observation) || observation.outcome === "unsupported") return undefined;
    const observations = recorded.observations.map((trials, at) => (at === place ? [observation] : trials.slice(0, 1)));
    const { hits, departures } = this.judge({ ...recorded, observations });
    const isOwn = ({ cause }: Hit) => cause.kind !== "question" && (cause.agent === place || isShared(cause));
    const own = hits.filter(isOwn);
    return own.every((hit) => this.isIntended(hit)) && (own.length > 0 || !departures[place]);
  }

  private isIntended({ cause }: Hit): boolean {
    return this.lens.intended.includes(causeKey(cause));
  }

  private isTolerated(hit: Hit): boolean {
    return this.isIntended(hit) || (isShared(hit.cause) && !this.lens.holdsShared);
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
    return answering < Math.min(2, observations.length) ? "skipped" : "matched";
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
    const gap = customerGain(other.observed, false) - customerGain(first.observed, false);
    this.hits.unstable(place, { gap, message });
    return undefined;
  }

  private read(place: number, sitting: Sitting, observation: Observation): Reading | undefined {
    if (observation.outcome !== "answered") {
      if (observation.outcome === "fault" && !this.isOutage(place, observation)) {
        this.hits.violation(place, observation.fault, { gap: 0, message: observation.message, isError: true });
      }
      return undefined;
    }
    const agent = this.lens.agents[place] as AgentLens;
    const { profile, fit } = agent;
    const { entries, trace } = observation;
    const reading = new Reading(sitting, profile, entries, trace, fit, agent.ruled, agent.keeping);
    if (trace?.kept) this.countWrites(place, trace.kept.writes);
    const properties = this.properties[place] as Property[];
    for (let index = 0; index < properties.length; index++) {
      const property = properties[index] as Property;
      const isOwn = index >= ledgerProperties.length && index < ledgerProperties.length + this.own.length;
      const result = isOwn ? checkOwn(property, reading) : property.check(reading);
      if (!this.count(place, index, result)) continue;
      reading.holds = false;
      if (index < soundnessProperties.length) reading.creditOnly = true;
      const ways = asAskedProperties.includes(property) ? waysOfEnding(reading, property.name) : undefined;
      const gap = property.stateful && !isOwn && !ways ? stakeUnderFaults(reading) : 0;
      const size = index < ledgerProperties.length ? sizeOfBreak(property, agent, reading) : undefined;
      this.hits.violation(place, property.name, { gap, size, ways, message: result || "" });
    }
    return reading.legible ? reading : undefined;
  }

  private compareTraces(places: [number, number], sitting: Sitting, first: Reading, second: Reading): void {
    for (let index = 0; index < worldPairProperties.length; index++) {
      const property = worldPairProperties[index] as PairProperty;
      const result = property.check(first, second);
      this.count(places[0], this.firstPairCheck + index, result);
      if (this.count(places[1], this.firstPairCheck + index, result)) {
        this.hits.unexplained(sitting, undefined, `faults:${property.name}`, {
          gap: 0,
          message: result || property.statement,
        });
      }
    }
  }

  private countWrites(place: number, writes: KeptPart[]): void {
    const counts = this.counts[place] as number[];
    const first = counts.length - keptParts.length;
    for (const [at, part] of keptParts.entries()) if (writes.includes(part)) (counts[first + at] as number)++;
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

/** Where a ledger can't be read, whatever is wrong with its amounts counts toward what is wrong with the ledger. */
function sizeOfBreak(property: Property, { yardstick }: AgentLens, reading: Reading): number {
  if (property.name === "credit-ceiling") return reading.ledger.credit - listPrice(reading.case);
  const hidesAmounts = !reading.legible || property.name === "carry";
  const hidden = yardstick && hidesAmounts ? distance(reading.observed, reading.match(yardstick).expected) : 0;
  return Math.ceil(Math.max(breakage(reading) || 0, hidden));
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
