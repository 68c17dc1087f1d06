import { FREE } from "../cases/draw-plans.js";
import { closeness } from "../checks/compare-pair.js";
import { sameTotals } from "../checks/diff.js";
import type { AgentLens } from "../checks/lens.js";
import type { Recorded } from "../world/observation.js";
import type { Inquiry } from "./inquiry.js";
import { withOwnId } from "./shrink.js";

const ASK_MAX = { free: 16, paid: 3 };
/** Fewer cases than this, left over from an explanation, are no ground for a trigger. */
const REMAINDER_MIN = 3;

const some = (inquiry: Inquiry, failing: Recorded[], places?: number[]) =>
  failing.slice(0, ASK_MAX[inquiry.isPaid(places) ? "paid" : "free"]);

/** Asks again, marks any agent that changes its answer as unstable, and keeps the cases that can be relied on. */
export async function repeatable(
  inquiry: Inquiry,
  failing: Recorded[],
  suspect: number | undefined,
  firstTrial: number,
) {
  const places = suspect === undefined ? undefined : [suspect];
  const again = await inquiry.ask(some(inquiry, failing, places), { purpose: "probes", places, firstTrial });
  const unstable = new Set<number>();
  const steady = again.flatMap((second, index) => {
    const first = failing[index] as Recorded;
    const earlier = inquiry.judge.judge(first).readings;
    const changed = inquiry.judge.judge(second).readings.flatMap((reading, place) => {
      const before = earlier[place];
      return reading && before && !sameTotals(reading.ledger, before.ledger) ? place : [];
    });
    for (const place of changed) unstable.add(place);
    return changed.length === 0 ? first : [];
  });
  if (unstable.size === 0) return failing;
  for (const place of unstable) inquiry.learnOf(place, { unstable: true });
  return steady.length < REMAINDER_MIN ? [] : steady;
}

/**
 * A charge off the agent's policy is no fault of its own if the agent would credit just as much for leaving that plan:
 * the same rule is then at work in its credits, where its peers have a say. Keeps the cases that this doesn't cover.
 */
export async function unmirrored(inquiry: Inquiry, failing: Recorded[], place: number): Promise<Recorded[]> {
  const agent = inquiry.lens.agents[place] as AgentLens;
  const readingOf = (recorded: Recorded) => inquiry.judge.judge(recorded).readings[place];
  const offInCharge = failing.filter((recorded) => {
    const reading = readingOf(recorded);
    return reading && agent.policy && closeness(agent, reading, true) !== "miss" && !recorded.case.newPlan.interval;
  });
  const asked = inquiry.isPaid([place]) ? some(inquiry, offInCharge, [place]) : offInCharge;
  const mirrors = asked.map(({ case: { priorCredit, billedUnitAmount, invoice, ...subject } }) => ({
    case: withOwnId({ ...subject, plan: subject.newPlan, newPlan: FREE, history: [] }),
  }));
  const answers = await inquiry.ask(mirrors, { purpose: "probes", places: [place] });
  const mirrored = answers.flatMap((mirror, index) => {
    const recorded = asked[index] as Recorded;
    const reading = readingOf(recorded);
    const isOnlyCharge =
      reading && agent.policy && reading.match(agent.policy).expected.charge !== reading.observed.charge;
    return isOnlyCharge && readingOf(mirror)?.observed.credit === reading.observed.charge ? recorded : [];
  });
  if (mirrored.length === 0) return failing;
  const others = failing.filter((recorded) => !mirrored.includes(recorded));
  const hasOtherFault = asked.length - mirrored.length > mirrored.length;
  if (!hasOtherFault) inquiry.learnOf(place, { mirrorsCharges: true });
  return others;
}
