import type { Random } from "fast-check";
import { formatInstant } from "../billing/instant.js";
import type { Aim } from "./aim.js";
import { type Case, copyPlan, type Plan } from "./case.js";
import { anyPrice, TOTAL_MAX } from "./draw-price.js";
import { pick } from "./random.js";

export const FREE: Plan = { id: "free", unitAmount: 0, seats: 1 };

export function drawSeats(random: Random, aim: Aim["seats"], unitAmount: number): number {
  if (aim === "one") return 1;
  const seats = aim === "few" ? random.nextInt(2, 9) : random.nextInt(10, pick(random, [50, 250, 2000]));
  return Math.max(1, Math.min(seats, Math.floor(TOTAL_MAX / (unitAmount || 1))));
}

/** On a price list each price is one plan, whatever part it plays in a case. */
export function planAt(id: string, unitAmount: number, seats: number, prices: number[] | undefined): Plan {
  return { id: prices ? `plan_${unitAmount}` : id, unitAmount, seats };
}

export function drawNewPlan(
  random: Random,
  aim: Aim,
  { plan, history }: Pick<Case, "plan" | "history">,
  prices: number[] | undefined,
): Plan {
  const { unitAmount, seats } = plan;
  const earlier = aim.newPlan === "earlier" ? history.at(-1)?.plan : undefined;
  if (earlier && earlier.id !== plan.id) return copyPlan(earlier);
  if (aim.newPlan === "free") return copyPlan(FREE);
  if (aim.newPlan === "seatsOnly") {
    const fewer = seats > 1 && random.nextBoolean();
    return { id: plan.id, unitAmount, seats: fewer ? random.nextInt(1, seats - 1) : seats + random.nextInt(1, 5) };
  }
  if (aim.newPlan === "moreDigits" && unitAmount * seats * 10 <= TOTAL_MAX)
    return { id: plan.id, unitAmount, seats: 10 ** String(seats).length };
  let price: number;
  if (prices) price = pick(random, prices.length > 1 ? prices.filter((other) => other !== unitAmount) : prices);
  else if (aim.newPlan === "dearer") price = unitAmount + pick(random, [1000, 6000, random.nextInt(1, 20_000)]);
  else if (aim.newPlan === "cheaper") price = Math.ceil((unitAmount * random.nextInt(5, 95)) / 100) || 500;
  else if (aim.newPlan === "tiny") price = random.nextInt(1, 49);
  else price = aim.newPlan === "samePrice" ? unitAmount || 500 : anyPrice(random);
  return planAt("pro", price, aim.newPlan === "withSeats" ? drawSeats(random, "few", price) : seats, prices);
}

const EARLIER_IDS = ["starter", "team", "legacy"];
const CHANGES = {
  one: [1],
  fromFree: [1],
  otherSeats: [1],
  andBack: [2],
  several: [2, 3],
  sameDay: [2, 3],
  long: [11, 12],
};

/** Changes at distinct seconds, strictly between `start` and `effective`, oldest first. */
export function drawHistory(
  random: Random,
  aim: Aim,
  plan: Plan,
  [start, effective]: [number, number],
  prices: number[] | undefined,
): Case["history"] {
  const history: Case["history"] = [];
  if (aim.history === "none") return history;
  const count = pick(random, CHANGES[aim.history]);
  let until = effective;
  for (let back = 0; back < count && until - 1 > start; back++) {
    // A long history takes short steps, or it would reach the period's start too soon.
    const step = aim.history === "sameDay" ? 1800 : aim.history === "long" ? (effective - start) >> 4 : until;
    until = random.nextInt(Math.max(start + 1, until - 1 - step), until - 1);
    history.unshift({ plan: earlierPlan(random, aim, plan, back, prices), until: formatInstant(until) });
  }
  return history;
}

/** The plan that was left `back` changes before the last. */
function earlierPlan(random: Random, aim: Aim, plan: Plan, back: number, prices: number[] | undefined): Plan {
  if (aim.history === "fromFree") return copyPlan(FREE);
  if (aim.history === "andBack" && back === 1) return copyPlan(plan);
  if (aim.history === "otherSeats")
    return { id: plan.id, unitAmount: plan.unitAmount, seats: plan.seats > 1 ? random.nextInt(1, plan.seats - 1) : 2 };
  const price = prices ? pick(random, prices) : anyPrice(random);
  const id = EARLIER_IDS[back] ?? `legacy${back}`;
  return planAt(id, price, drawSeats(random, aim.seats, price), prices);
}
