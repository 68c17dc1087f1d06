import { withOwnId } from "../cases/anonymous.js";
import type { Case } from "../cases/case.js";
import { neighbours, simpleVariants } from "../cases/simplify.js";
import { type Cause, FLOATING_POINT } from "../checks/cause.js";
import { conditionsOn } from "../checks/conditions.js";
import type { Condition } from "../checks/finding.js";
import { FRACTIONS_MESSAGE } from "../checks/hits.js";
import { allHold, dated } from "../checks/triggers.js";
import { boundariesIn } from "../policy/match.js";
import { termsOf } from "../policy/terms.js";
import type { Recorded, Scenario } from "../world/observation.js";
import { placesFor } from "./example.js";
import type { Inquiry } from "./inquiry.js";
import { shrink } from "./shrink.js";
import { type Simulation, simulationOf } from "./simulate.js";

/** A cause's smallest case, and the closest one that doesn't have it. */
export interface Illustration {
  recorded: Recorded;
  shrunk: boolean;
  nearest: Recorded | undefined;
  calls: number;
}

const CALLS_MAX = { free: 150, underFaults: 400, paid: 16, hanging: 10 };
const NEIGHBOURS_MAX = { free: 5, paid: 1 };

export async function illustrate(
  inquiry: Inquiry,
  cause: Cause,
  start: Recorded,
  trigger: Condition[],
): Promise<Illustration> {
  const { lens, standard } = inquiry;
  const { settings } = standard;
  const shown = placesFor(lens, cause);
  const paid = inquiry.isPaid(shown);
  let calls = 0;
  const ask = async ({ case: subject, schedule }: Scenario, places = shown) => {
    const scenario = { case: subject === start.case ? subject : withOwnId(subject), schedule };
    const [recorded] = await inquiry.ask([scenario], { purpose: "shrinking", places });
    calls += recorded?.observations.flat().length ?? 0;
    return recorded;
  };
  const confirm = async (scenario: Scenario) => {
    const recorded = await ask(scenario);
    return recorded && inquiry.hitOf(cause, recorded) ? recorded : undefined;
  };

  const simulation = simulationOf(lens, cause);
  const mayShow = freeTest(inquiry, cause, trigger, simulation);
  let smallest: Recorded | undefined;
  if (inquiry.caller && simulation) {
    const small = await shrink({ case: start.case }, { settings, shows: () => true, mayShow, variantsMax: 1 });
    smallest = (await confirm({ case: isolated(small.case, inquiry, simulation) })) ?? (await confirm(small));
  }
  // A fault that comes and goes would send shrinking after whichever case it next happened to strike.
  const outcomes = (start.observations[cause.kind === "question" ? -1 : (cause.agent ?? -1)] ?? []).map(
    ({ outcome }) => outcome,
  );
  if (
    cause.kind === "unstable" ||
    new Set(outcomes).size > 1 ||
    (paid && !smallest && inquiry.caller && !(await confirm(start)))
  ) {
    return { recorded: await withSecondAnswer(inquiry, cause, start), shrunk: false, nearest: undefined, calls };
  }
  if (inquiry.caller && !smallest) {
    const alone = agentAlone(inquiry, cause);
    const hangs = cause.kind === "violation" && cause.property === "timeout";
    const callsMax = CALLS_MAX[hangs ? "hanging" : paid ? "paid" : start.schedule ? "underFaults" : "free"];
    const shows = async (scenario: Scenario) => {
      const recorded = calls < callsMax ? await ask(scenario, alone === undefined ? shown : [alone]) : undefined;
      const hit = recorded && inquiry.hitOf(cause, recorded);
      // Amounts that happen to be whole count against an agent that posts fractions, and are no example of that.
      return hit !== undefined && hit.message !== FRACTIONS_MESSAGE;
    };
    const variantsMax = cause.kind === "violation" && cause.property === FLOATING_POINT ? 24 : 1;
    smallest = await confirm(await shrink(start, { settings, shows, mayShow, variantsMax }));
  }

  const recorded = smallest ?? start;
  let nearest: Recorded | undefined;
  // Beside a fault schedule, another case would only mislead.
  const needsFaults = Boolean(recorded.schedule?.faults.length);
  if (smallest && !needsFaults) {
    const close = neighbours(recorded.case, settings);
    const unlike = close.filter((subject) => !mayShow(subject));
    for (const subject of (unlike.length > 0 || simulation ? unlike : close).slice(
      0,
      NEIGHBOURS_MAX[paid ? "paid" : "free"],
    )) {
      const answer = await ask({ case: subject });
      if (answer && agrees(inquiry, cause, answer)) nearest = answer;
      if (nearest) break;
    }
  }
  return {
    recorded,
    shrunk: smallest !== undefined,
    nearest: nearest ?? (simulation || needsFaults ? undefined : closestInEvidence(inquiry, cause, recorded)),
    calls,
  };
}

/** An unstable agent's example is only convincing with two of its answers. */
async function withSecondAnswer(inquiry: Inquiry, cause: Cause, start: Recorded): Promise<Recorded> {
  if (cause.kind !== "unstable" || start.observations[cause.agent]?.length !== 1) return start;
  const [again] = await inquiry.ask([start], { purpose: "probes", places: [cause.agent], firstTrial: 1 });
  return {
    ...start,
    observations: start.observations.map((trials, place) => [...trials, ...(again?.observations[place] ?? [])]),
  };
}

/** The one agent that it is enough to ask, where the fault is that it breaks a property or leaves its own policy. */
function agentAlone({ lens }: Inquiry, cause: Cause): number | undefined {
  if (cause.kind === "question" || cause.agent === undefined) return undefined;
  if (cause.kind !== "unexplained")
    return cause.kind === "violation" && cause.property === FLOATING_POINT ? undefined : cause.agent;
  const agent = lens.agents[cause.agent];
  const role = agent?.profile.role;
  const hasTwin = role === "proration" && lens.agents.some((other) => other !== agent && other.profile.role === role);
  return cause.subject === "amounts" && agent?.policy && !agent.houseRule && !hasTwin ? cause.agent : undefined;
}

function freeTest({ lens }: Inquiry, cause: Cause, trigger: Condition[], simulation: Simulation | undefined) {
  if (simulation) return (subject: Case) => simulation(subject) !== undefined;
  const floats = cause.kind === "violation" && cause.property === FLOATING_POINT ? lens.agents[cause.agent] : undefined;
  return (subject: Case) =>
    floats?.policy
      ? boundariesIn(floats.policy, termsOf(subject), floats.profile.role) > 0
      : allHold(trigger, dated(subject));
}

/** A case as simple on which no other question muddies the amounts, if there is one. */
function isolated(subject: Case, { standard }: Inquiry, simulation: Simulation): Case {
  for (const variant of simulation(subject)?.others === 0 ? [] : simpleVariants(subject, standard.settings, 1)) {
    if (simulation(variant)?.others === 0) return variant;
  }
  return subject;
}

/** Free of this cause, and of anything else that the run can't name, with a credit to show for it. */
function agrees(inquiry: Inquiry, cause: Cause, recorded: Recorded): boolean {
  const { outcome, hits, readings } = inquiry.judge.judge(recorded);
  const onlyQuestions = hits.every((hit) => hit.cause.kind === "question" || hit.cause.kind === "ruling");
  const credits = readings.some((reading) => reading && reading.ledger.credit > 0);
  return credits && (outcome === "matched" || (hits.length > 0 && onlyQuestions)) && !inquiry.hitOf(cause, recorded);
}

function closestInEvidence(inquiry: Inquiry, cause: Cause, recorded: Recorded): Recorded | undefined {
  const conditions = conditionsOn([dated(recorded.case)]);
  let closest: Recorded | undefined;
  let most = -1;
  for (const other of inquiry.evidence.filter((one) => agrees(inquiry, cause, one))) {
    const subject = dated(other.case);
    const shared = conditions.filter((condition) => allHold([condition], subject)).length;
    if (shared > most) [closest, most] = [other, shared];
  }
  return closest;
}
