import { formatInstant, parseInstant } from "../billing/instant.js";
import { type Case, completeCase, type Plan, planTotal } from "../cases/case.js";
import { rederived } from "../cases/derive.js";
import { mirrorOf } from "../cases/mirror.js";
import { type AgentRequest, requestFor } from "../cases/request.js";
import { PlayEnded } from "./errors.js";
import type { Fault, Route } from "./fault-schedule.js";
import { isPlan } from "./holdings.js";
import type { Pass } from "./pass.js";
import type { Effect, LaterChange } from "./trace.js";

// What a further change should do is what the same agent does when it is the only one, so no policy is assumed.

type PlayAlone = (request: AgentRequest, name: string) => Promise<Pass>;

const caseOf = ({ requester }: Pass) => requester.operation.request as Case;

const aSecondLater = (subject: Case): Case =>
  completeCase({ ...subject, effectiveAt: formatInstant(parseInstant(subject.effectiveAt) + 1) });

/** The customer, having made that change, asks for this plan. */
function changeAfter(made: Case, newPlan: Plan): Case {
  const history = [...made.history, { plan: made.plan, until: made.effectiveAt }];
  return rederived(aSecondLater({ ...mirrorOf(made), history, newPlan }));
}

/** An upgrade from either plan of the case. It adds a seat, since an agent may know no plans but those two. */
function thirdPlan({ plan, newPlan }: Case): Plan {
  const dearer = planTotal(newPlan) >= planTotal(plan) ? newPlan : plan;
  return { ...dearer, seats: dearer.seats + 1 };
}

const stops = (route: Route, subject: Case): Plan[] =>
  ({ onward: [thirdPlan(subject)], back: [subject.plan], "back-and-forth": [subject.plan, subject.newPlan] })[route];

/**
 * Whether the customer is now on the new plan, with time left in the same paid period. Where no money was booked or
 * moved, the agent may be holding the change for the period's end, and would rightly price the next one otherwise.
 */
function canFollow(pass: Pass): boolean {
  const { newPlan, invoice, effectiveAt, period } = caseOf(pass);
  if (newPlan.interval || invoice || parseInstant(effectiveAt) + 1 >= parseInstant(period.end)) return false;
  const { status, plan } = pass.world.subscription;
  return status === "active" && isPlan(plan, newPlan) && pass.posted.length + pass.state.movements.length > 0;
}

/**
 * Plays each further change of this fault alone, as far as the customer could go. For an overlap these are the second
 * request as it is made, from the old plan, and the same from the first request's new plan.
 */
export async function rehearseLater(
  fault: Fault & { kind: "next-change" | "overlap" },
  rehearsal: Pass,
  play: PlayAlone,
): Promise<Pass[]> {
  const first = caseOf(rehearsal);
  const passes: Pass[] = [];
  async function rehearse(subject: Case): Promise<boolean> {
    const name = `alone${passes.length + 2}`;
    const request = requestFor("proration", { ...subject, id: `${first.id}-${name}` });
    try {
      passes.push(await play(request, name));
    } catch (error) {
      // A request that the agent turns down even alone says nothing of how it handles several.
      if (error instanceof PlayEnded && error.observation.outcome === "fault" && error.observation.fault === "crash")
        return false;
      throw error;
    }
    return true;
  }

  if (fault.kind === "next-change") {
    for (const plan of stops(fault.mode, first)) {
      const last = passes.at(-1) ?? rehearsal;
      if (!canFollow(last) || !(await rehearse(changeAfter(caseOf(last), plan)))) break;
    }
    return passes;
  }
  if (!canFollow(rehearsal)) return [];
  const newPlan = thirdPlan(first);
  const isPlayed =
    (await rehearse(aSecondLater({ ...first, newPlan }))) && (await rehearse(changeAfter(first, newPlan)));
  return isPlayed ? passes : [];
}

function effectOf({ posted, state: { movements, subscription, access }, before }: Pass): Effect {
  return { entries: posted, movements, subscription, ...(access !== before.access && { access }) };
}

/** For the trace: each further change that was asked for, beside what it does alone. */
export function laterChanges({ laterRequesters, world }: Pass, alone: Pass[]): LaterChange[] {
  const [, repriced] = world.injector.has("overlap") ? alone : [];
  return laterRequesters.map(({ failure }, index) => ({
    newPlan: caseOf(alone[index] as Pass).newPlan,
    alone: effectOf(alone[index] as Pass),
    ...(repriced && { afterTheFirst: effectOf(repriced) }),
    ...(failure !== undefined && { failure }),
  }));
}
