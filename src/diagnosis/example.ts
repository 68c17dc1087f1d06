import { moneyOf } from "../cases/case.js";
import type { Cause } from "../checks/cause.js";
import { sharesOnlyCredit } from "../checks/compare-pair.js";
import { closeness } from "../checks/conformance.js";
import { ledgerRows } from "../checks/diff.js";
import type { Example } from "../checks/finding.js";
import type { AgentLens, Lens, PairLens } from "../checks/lens.js";
import { Reading, Sitting } from "../checks/reading.js";
import { arithmeticOf } from "../policy/arithmetic.js";
import type { Dimension, Policy } from "../policy/dimensions.js";
import { predict } from "../policy/match.js";
import type { Observation, Recorded } from "../world/observation.js";

export function pairsAsking(lens: Lens, dimension: Dimension): PairLens[] {
  return lens.pairs.filter((pair) => [...pair.questions, ...pair.layouts].some((open) => open.dimension === dimension));
}

/** The agents to show for a cause. Among many, that is the two that differ, or the one at fault beside a peer. */
export function placesFor(lens: Lens, cause: Cause): number[] | undefined {
  if (cause.kind === "question") return pairsAsking(lens, cause.dimension)[0]?.places;
  const { agent } = cause;
  if (agent === undefined) return undefined;
  const provider = lens.agents[agent]?.profile.provider;
  // Another agent of the same provider is likely to make the same mistake.
  const merit = ({ profile, policy, unstable }: AgentLens) =>
    Number(!!policy) * 8 +
    Number(!provider || profile.provider !== provider) * 4 +
    Number(!profile.paid) * 2 +
    Number(!unstable);
  const peers = [...lens.agents.entries()]
    .filter(([place]) => place !== agent)
    .sort((a, b) => merit(b[1]) - merit(a[1]));
  return [agent, ...peers.slice(0, 1).map(([place]) => place)].sort((a, b) => a - b);
}

function arithmeticFor(agent: AgentLens, reading: Reading): string[] {
  if (!agent.policy) return [];
  const lines = arithmeticOf(agent.policy, reading.terms, reading.role);
  if (!reading.legible || closeness(agent, reading, reading.creditOnly) === "exact") return lines;
  const { expected } = reading.match(agent.policy);
  const names = { credit: "a credit", charge: "a charge", tax: "tax", carried: "a carried amount" } as const;
  const posted = (Object.keys(names) as (keyof typeof names)[])
    .filter((name) => reading.observed[name] !== expected[name] && (name === "credit" || !reading.creditOnly))
    .map((name) => `${names[name]} of ${moneyOf(reading.case, reading.observed[name])}`);
  return [...lines, `But it posted ${posted.join(" and ")}`];
}

/** What the agent's amounts would be with only this question answered the other way. */
function otherAnswer(lens: Lens, agent: AgentLens, reading: Reading, cause: Cause | undefined): string[] {
  if (!agent.policy || (cause?.kind !== "question" && cause?.kind !== "ruling")) return [];
  const place = lens.agents.indexOf(agent);
  const [pair] = cause.kind === "question" ? pairsAsking(lens, cause.dimension) : [];
  const swap = (pair?.questions ?? agent.breaks).find(({ dimension }) => dimension === cause.dimension);
  const policy = swap?.policies[pair ? pair.places.indexOf(place) : 0];
  if (!policy) return [];
  const [own, other] = [reading.match(agent.policy).expected, predict(policy, reading.terms, reading.role)];
  const changed = (["credit", "charge"] as const).filter((name) => own[name] !== other[name]);
  const amounts = changed.map((name) => `the ${name} would be ${moneyOf(reading.case, other[name])}`);
  return changed.length > 0 ? [`With only this answer changed, ${amounts.join(" and ")}`] : [];
}

/** Lays out one case for people. Of an agent's trials it shows the first. */
export function exampleOf(lens: Lens, recorded: Recorded, places?: number[], cause?: Cause): Example {
  const sitting = new Sitting(recorded);
  const shown = lens.agents.flatMap((agent, place) => {
    const observation = recorded.observations[place]?.[0];
    return observation && (places?.includes(place) ?? true) ? { agent, observation, name: agent.profile.name } : [];
  });
  const readings = shown.flatMap(({ agent, observation, name }) => {
    if (observation.outcome !== "answered") return [];
    return {
      agent,
      name,
      reading: new Reading(sitting, agent.profile, observation.entries, undefined, agent.fit),
    };
  });
  const all = readings.map(({ reading }) => reading);
  const creditOnly = lens.compare === "net" || all.some((reading) => sharesOnlyCredit(reading, all[0] as Reading));
  const byName = <T, Item extends { name: string }>(items: Item[], read: (item: Item) => T) =>
    Object.fromEntries(items.map((item) => [item.name, read(item)]));
  const entriesOf = (observation: Observation) => (observation.outcome === "answered" ? observation.entries : []);
  return {
    case: recorded.case,
    schedule: recorded.schedule,
    entries: byName(shown, ({ observation }) => entriesOf(observation)),
    amounts: byName(
      readings,
      ({
        reading: {
          observed: { credit, charge },
        },
      }) => ({ credit, charge, net: charge - credit }),
    ),
    due: byName(
      readings.filter(({ agent }) => agent.yardstick && !agent.yardstickIsGuess),
      ({ agent, reading }) => {
        const { credit, charge } = predict(agent.target ?? (agent.yardstick as Policy), reading.terms, reading.role);
        return { credit, charge };
      },
    ),
    rows: ledgerRows(all, recorded.case.currencyDecimals, creditOnly, lens.ignoreFields),
    arithmetic: byName(readings, ({ agent, reading }) => [
      ...arithmeticFor(agent, reading),
      ...otherAnswer(lens, agent, reading, cause),
    ]),
    observations: byName(shown, ({ observation }) => observation),
  };
}
