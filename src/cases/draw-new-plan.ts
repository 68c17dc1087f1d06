import type { Random } from "fast-check";
import { type CoreCase, copyPlan, FREE, type Plan, planAt } from "./core.js";
import { anyPrice, TOTAL_MAX } from "./draw-price.js";
import type { Edges } from "./edges.js";
import { drawSeats } from "./features/seats.js";
import { pick } from "./random.js";

export function drawNewPlan(
  random: Random,
  edges: Edges,
  { plan, history }: Pick<CoreCase, "plan" | "history">,
  prices: number[] | undefined,
): Plan {
  const { unitAmount, seats } = plan;
  const earlier = edges.newPlan === "earlier" ? history.at(-1)?.plan : undefined;
  if (earlier && earlier.id !== plan.id) return copyPlan(earlier);
  if (edges.newPlan === "free") return copyPlan(FREE);
  if (edges.newPlan === "seatsOnly") {
    const fewer = seats > 1 && random.nextBoolean();
    return { id: plan.id, unitAmount, seats: fewer ? random.nextInt(1, seats - 1) : seats + random.nextInt(1, 5) };
  }
  if (edges.newPlan === "moreDigits" && unitAmount * seats * 10 <= TOTAL_MAX)
    return { id: plan.id, unitAmount, seats: 10 ** String(seats).length };
  let price: number;
  if (prices) price = pick(random, prices.length > 1 ? prices.filter((other) => other !== unitAmount) : prices);
  else if (edges.newPlan === "dearer") price = unitAmount + pick(random, [1000, 6000, random.nextInt(1, 20_000)]);
  else if (edges.newPlan === "cheaper") price = Math.ceil((unitAmount * random.nextInt(5, 95)) / 100) || 500;
  else if (edges.newPlan === "tiny") price = random.nextInt(1, 49);
  else price = edges.newPlan === "samePrice" ? unitAmount || 500 : anyPrice(random);
  return planAt("pro", price, edges.newPlan === "withSeats" ? drawSeats(random, "few", price) : seats, prices);
}
