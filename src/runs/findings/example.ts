import type { Cause } from "../../checks/cause.js";
import { closeness, sharesOnlyCredit } from "../../checks/compare-pair.js";
import { ledgerRows } from "../../checks/diff.js";
import type { AgentLens, Lens, PairLens } from "../../checks/lens.js";
import { Reading, Sitting } from "../../checks/reading.js";
import { formatMoney } from "../../ledger/money.js";
import type { Example } from "../../observations/finding.js";
import type { Observation, Recorded } from "../../observations/observation.js";
import { arithmeticOf } from "../../policy/arithmetic.js";
import type { Dimension } from "../../policy/dimensions.js";

export function pairsAsking(lens: Lens, dimension: Dimension): PairLens[] {
  return lens.pairs.filter((pair) => [...pair.questions, ...pair.layouts].some((open) => open.dimension === dimension));
}

/** The agents to show for a cause. Among many, that is the two that differ, or the one at fault beside a peer. */
export function placesFor(lens: Lens, cause: Cause): number[] | undefined {
  if (cause.kind === "question") return pairsAsking(lens, cause.dimension)[0]?.places;
  const { agent } = cause;
  if (agent === undefined) return undefined;
  const merit = ({ profile, policy, unstable }: AgentLens) =>
    Number(!!policy) * 4 + Number(!profile.paid) * 2 + Number(!unstable);
  const peers = [...lens.agents.entries()]
    .filter(([place]) => place !== agent)
    .sort((a, b) => merit(b[1]) - merit(a[1]));
  return [agent, ...peers.slice(0, 1).map(([place]) => place)].sort((a, b) => a - b);
}

function arithmeticFor(agent: AgentLens, reading: Reading): string[] {
  if (!agent.policy) return [];
  const lines = arithmeticOf(agent.policy, reading.terms, reading.role);
  if (!reading.legible || closeness(agent, reading, reading.creditOnly) === "exact") return lines;
  const money = (amount: number) => formatMoney(amount, reading.case.customer.currency, reading.case.currencyDecimals);
  const { expected } = reading.match(agent.policy);
  const names = { credit: "a credit", charge: "a charge", tax: "tax", carried: "a carried amount" } as const;
  const posted = (Object.keys(names) as (keyof typeof names)[])
    .filter((name) => reading.observed[name] !== expected[name] && (name === "credit" || !reading.creditOnly))
    .map((name) => `${names[name]} of ${money(reading.observed[name])}`);
  return [...lines, `But it posted ${posted.join(" and ")}`];
}

/** Lays out one case for people. Of an agent's trials it shows the first. */
export function exampleOf(lens: Lens, recorded: Recorded, places?: number[]): Example {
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
      reading: new Reading(sitting, agent.profile, observation.entries, undefined, agent.fit.defers),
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
    rows: ledgerRows(all, recorded.case.currencyDecimals, creditOnly, lens.ignoreFields),
    arithmetic: byName(readings, ({ agent, reading }) => arithmeticFor(agent, reading)),
    observations: byName(shown, ({ observation }) => observation),
  };
}
