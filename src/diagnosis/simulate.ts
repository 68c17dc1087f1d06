import { charts } from "../billing/chart.js";
import type { Case } from "../cases/case.js";
import { requestFor } from "../cases/request.js";
import { type Cause, causeKey, type Hit } from "../checks/cause.js";
import { Judge } from "../checks/judge.js";
import type { Lens } from "../checks/lens.js";
import { entriesUnder } from "../policy/post.js";
import type { Observation } from "../world/observation.js";
import { placesFor } from "./example.js";

/** The cause on a case, and how many others the case has beside it. Undefined if it doesn't have this one. */
export type Simulation = (subject: Case) => { hit: Hit; others: number } | undefined;

/**
 * A question or a broken ruling follows from the fitted policies, so the model can stand in for the agents while an
 * example is sought. Undefined for any other cause.
 */
export function simulationOf(lens: Lens, cause: Cause): Simulation | undefined {
  if (cause.kind !== "question" && cause.kind !== "ruling") return undefined;
  // A ruling that the agent breaks only by exception is one that its policy keeps.
  const breaker = cause.kind === "ruling" ? lens.agents[cause.agent] : undefined;
  if (breaker && breaker.policy?.[cause.dimension] === breaker.ruled[cause.dimension]) return undefined;
  const places = cause.kind === "ruling" ? [cause.agent] : placesFor(lens, cause);
  if (!places?.every((place) => lens.agents[place]?.policy)) return undefined;
  const agents = lens.agents.map((agent) => ({
    ...agent,
    profile: { ...agent.profile, chart: charts.standard, stateful: false },
    keeping: undefined,
    fit: { ...agent.fit, defers: agent.policy?.settlement === "deferred-revenue" },
  }));
  const judge = new Judge({ ...lens, agents });
  return (subject) => {
    const observations = agents.map(({ policy, profile }, place): Observation[] =>
      policy && places.includes(place)
        ? [{ outcome: "answered", entries: entriesUnder(policy, requestFor(profile.role, subject)) }]
        : [],
    );
    const { hits } = judge.judge({ case: subject, observations });
    const hit = hits.find((one) => causeKey(one.cause) === causeKey(cause));
    return hit && { hit, others: hits.length - 1 };
  };
}
