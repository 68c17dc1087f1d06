import { withOwnId } from "../cases/anonymous.js";
import { mirrorOf } from "../cases/mirror.js";
import { sharesCredit } from "../checks/blame.js";
import { isShared } from "../checks/cause.js";
import { sameTotals } from "../checks/diff.js";
import { answersIn, type Judgement } from "../checks/judge.js";
import type { Recorded } from "../world/observation.js";
import type { Inquiry } from "./inquiry.js";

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
 * A charge off the agent's policy is no fault of its own if the agent would credit just as much for leaving that plan,
 * and its peers would too. Keeps the cases that this doesn't cover.
 */
export async function unmirrored(inquiry: Inquiry, failing: Recorded[], place: number): Promise<Recorded[]> {
  const isSharedIn = (judgement: Judgement) =>
    sharesCredit(answersIn(inquiry.lens, judgement)) || judgement.hits.some(({ cause }) => isShared(cause));
  const offInCharge = failing.filter((recorded) => {
    const judgement = inquiry.judge.judge(recorded);
    const departure = judgement.departures[place];
    const creditIsOwn = departure?.inCredit && !isSharedIn(judgement);
    return departure && departure.given.charge !== departure.due.charge && !creditIsOwn;
  });
  const mirrorable = offInCharge.filter((recorded) => !recorded.case.newPlan.interval);
  const asked = inquiry.isPaid() ? some(inquiry, mirrorable) : mirrorable;
  const answers = await inquiry.ask(
    asked.map((recorded) => ({ case: withOwnId(mirrorOf(recorded.case)) })),
    { purpose: "probes" },
  );
  const mirrored = answers.flatMap((mirror, index) => {
    const recorded = asked[index] as Recorded;
    const judgement = inquiry.judge.judge(mirror);
    const charge = inquiry.judge.judge(recorded).readings[place]?.observed.charge;
    return judgement.readings[place]?.observed.credit === charge && isSharedIn(judgement) ? recorded : [];
  });
  if (mirrored.length === 0) return failing;
  const hasOtherFault = asked.length - mirrored.length > mirrored.length;
  if (!hasOtherFault) inquiry.learnOf(place, { mirrorsCharges: true });
  const isCovered = (recorded: Recorded) =>
    mirrored.includes(recorded) || (!hasOtherFault && offInCharge.includes(recorded) && !asked.includes(recorded));
  return failing.filter((recorded) => !isCovered(recorded));
}
