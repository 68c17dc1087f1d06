import { type Cause, causeKey } from "../checks/cause.js";
import { emptyBucket, noteHit, type Tally } from "../checks/tally.js";
import { probePool, probesFor } from "../policy/probes.js";
import type { Recorded } from "../world/observation.js";
import type { Lead } from "./assemble.js";
import { placesFor } from "./example.js";
import type { Inquiry } from "./inquiry.js";
import { samplesOf } from "./refine.js";
import { simulationOf } from "./simulate.js";
import type { StoredCases } from "./sources.js";

const CARRY_CYCLES = 12;

/** The causes that the run's cases show, and those that only the `others` do. */
export function leadsOf(inquiry: Inquiry, stored: StoredCases, tally: Tally, others: Recorded[]): Lead[] {
  const leads = new Map<string, Lead>();
  for (const [key, bucket] of [...tally.buckets].sort(([a], [b]) => (a < b ? -1 : 1))) {
    leads.set(key, {
      bucket,
      widest: stored.casesNumbered([...new Set(Object.values(bucket.widest))].filter(Boolean).sort((a, b) => a - b)),
      samples: samplesOf(
        stored,
        bucket,
        bucket.cause.kind === "question" || bucket.cause.kind === "unstable" ? 4 : undefined,
      ),
    });
  }
  for (const recorded of others) {
    for (const hit of inquiry.judge.judge(recorded).hits) {
      const lead = leads.get(causeKey(hit.cause)) ?? { bucket: emptyBucket(hit.cause), samples: [] };
      leads.set(causeKey(hit.cause), lead);
      noteHit(lead.bucket, hit, recorded.case);
      if (lead.bucket.cases === 0) lead.samples.push(recorded);
      else lead.widest?.push(recorded);
    }
  }
  return [...leads.values()];
}

/** The fitted policies may differ, or break a ruling, in a way that none of the run's cases showed. Asks a case that does. */
export async function unseenDifferences(inquiry: Inquiry, tally: Tally): Promise<Recorded[]> {
  const { lens, standard } = inquiry;
  const causes: Cause[] = [
    ...lens.pairs.flatMap(({ questions }) =>
      questions.map(({ dimension }) => ({ kind: "question", dimension }) as const),
    ),
    ...lens.agents.flatMap(({ breaks }, agent) =>
      breaks.map(({ dimension }) => ({ kind: "ruling", agent, dimension }) as const),
    ),
  ];
  const found: Recorded[] = [];
  for (const cause of new Map(causes.map((one) => [causeKey(one), one])).values()) {
    const simulation = tally.buckets.has(causeKey(cause)) ? undefined : simulationOf(lens, cause);
    if (!simulation) continue;
    const probes = lens.agents.flatMap(({ policy }) => (policy ? probesFor(policy, standard.settings) : []));
    const probe = probes.find((one) => simulation(one.case) !== undefined);
    const answers = await inquiry.ask(probe ? [{ case: probe.case }] : [], {
      purpose: "probes",
      places: placesFor(lens, cause),
    });
    found.push(...answers.filter((recorded) => inquiry.hitOf(cause, recorded)));
  }
  return found;
}

/**
 * Takes each agent through several cycles of small changes, handing what it carried out of one into the next, until
 * the sum has crossed the threshold. The `carry` property holding at every step means that nothing was lost.
 */
export async function carryOverCycles(inquiry: Inquiry): Promise<Recorded[]> {
  const { settings, agents } = inquiry.standard;
  const plain = probePool(settings)[0]?.case;
  if (!settings.features.includes("threshold") || !plain) return [];
  const found: Recorded[] = [];
  for (const place of agents.keys()) {
    const amount = Math.max(1, plain.plan.unitAmount) * 3;
    let carried = 0;
    for (let cycle = 0; cycle < CARRY_CYCLES && Math.abs(carried) < amount; cycle++) {
      const subject = { ...plain, id: `${plain.id}_${cycle}`, threshold: { amount, carried } };
      const [recorded] = await inquiry.ask([{ case: subject }], { purpose: "probes", places: [place] });
      const reading = recorded && inquiry.judge.judge(recorded).readings[place];
      if (!reading) break;
      found.push(recorded);
      carried = reading.observed.carried;
    }
  }
  return found;
}
