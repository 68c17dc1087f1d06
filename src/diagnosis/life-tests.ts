import type { DatedCase } from "../checks/dated-case.js";
import { disagreementsOf } from "../checks/disagreements.js";
import type { Policy } from "../policy/dimensions.js";
import { fingerprint } from "../policy/match.js";
import type { Recorded } from "../world/observation.js";
import type { Diagnosis } from "./diagnosis.js";
import { FreshCases } from "./triggers/fresh-cases.js";

/** Asks each agent that differs from a peer or a ruling some fresh lives that turn on the difference. */
export async function testOnLives(diagnosis: Diagnosis): Promise<Diagnosis> {
  const tests: Recorded[] = [];
  for (const agent of diagnosis.expectations.agents) {
    const { place, policy, profile, fit } = agent;
    const fresh = new FreshCases(diagnosis);
    const billing = (one: Policy, { terms }: DatedCase) => fingerprint(one, terms, profile.role, fit.shows ?? "all");
    const lives = disagreementsOf(diagnosis.expectations, agent).flatMap(({ other }) =>
      fresh.take(
        diagnosis.effort([place]).rivalTests,
        (life) => billing(policy ?? other, life) !== billing(other, life),
      ),
    );
    tests.push(
      ...(await diagnosis.ask(
        lives.map((life) => ({ case: life })),
        { purpose: "probes", places: [place] },
      )),
    );
  }
  return diagnosis.with({ tests });
}
