import { type Cause, causeKey } from "../checks/cause.js";
import { probesFor, stepPool } from "../policy/probes.js";
import type { Recorded } from "../world/observation.js";
import type { Diagnosis } from "./diagnosis.js";
import { placesFor } from "./findings/example.js";
import { simulationOf } from "./findings/simulate.js";

// Cases that are asked on top of a run's own, to show what those can't.

const CARRY_CYCLES = 12;

/** The fitted policies may differ, or break a ruling, in a way that none of the run's cases showed. Asks a case that does. */
export async function unseenDifferences(diagnosis: Diagnosis): Promise<Recorded[]> {
  const { expectations, state } = diagnosis;
  const { agents, pairs } = expectations;
  const causes: Cause[] = [
    ...pairs.flatMap(({ questions }) => questions.map(({ dimension }) => ({ kind: "question", dimension }) as const)),
    ...agents.flatMap(({ breaks }, agent) =>
      breaks.map(({ dimension }) => ({ kind: "ruling", agent, dimension }) as const),
    ),
  ];
  const found: Recorded[] = [];
  for (const [key, cause] of new Map(causes.map((one) => [causeKey(one), one]))) {
    const simulation = state.tally.causes.has(key) ? undefined : simulationOf(expectations, cause);
    if (!simulation) continue;
    const probes = agents.flatMap(({ policy }) => (policy ? probesFor(policy, state.criteria.settings) : []));
    const probe = probes.find((one) => simulation(one.case) !== undefined);
    const places = placesFor(expectations, cause);
    const answers = await diagnosis.ask(probe ? [{ case: probe.case }] : [], { purpose: "probes", places });
    found.push(...answers.filter((recorded) => diagnosis.mismatchOf(cause, recorded)));
  }
  return found;
}

/**
 * Takes each agent through several cycles of small changes, handing what it carried out of one into the next, until
 * the sum has crossed the threshold. The `carry` property holding at every step means that nothing was lost.
 */
export async function carryOverCycles(diagnosis: Diagnosis): Promise<Recorded[]> {
  const { settings, agents } = diagnosis.state.criteria;
  const plain = !settings.lives && settings.features.includes("threshold") && stepPool(settings)[0]?.case;
  if (!plain) return [];
  const found: Recorded[] = [];
  for (const place of agents.keys()) {
    const amount = Math.max(1, plain.plan.unitAmount) * 3;
    let carried = 0;
    for (let cycle = 0; cycle < CARRY_CYCLES && Math.abs(carried) < amount; cycle++) {
      const subject = { ...plain, id: `${plain.id}_${cycle}`, threshold: { amount, carried } };
      const recorded = await diagnosis.ask([{ case: subject }], { purpose: "probes", places: [place] });
      const [answer] = diagnosis.answersOf(place, ...recorded);
      if (!answer) break;
      found.push(...recorded);
      carried = answer.observed.carried;
    }
  }
  return found;
}
