import type { Random } from "fast-check";
import { planTotal } from "../core.js";
import { TOTAL_MAX } from "../draw-price.js";
import type { Edges } from "../edges.js";
import type { Draft } from "../life/draft.js";
import { type Item, itemsIn, withItems } from "../life/steps.js";
import { pick } from "../random.js";
import { atLeast, flag } from "./condition.js";
import { type CaseFeature, simplerThan } from "./define.js";

const CHANGES_SEATS: Edges["newPlan"][] = ["seatsOnly", "withSeats", "moreDigits"];
const SEAT_STEPS = [3, 4, 5, 6, 10, 11, 20, 25, 50, 100, 250, 500, 1000];

const dearest = ({ plans }: Draft) => plans.at(-1)?.unitAmount ?? 0;

function reseat(draft: Draft, by: number) {
  const [plan, ...others] = draft.items as [Item, ...Item[]];
  const seats = Math.max(1, (plan.seats ?? 1) + by);
  if (seats === plan.seats) return undefined;
  return draft.change([{ ...plan, seats }, ...others], pick(draft.random, ["now", "now", "now", "now", "period-end"]));
}

export const seats: CaseFeature = {
  label: "seats",
  onByDefault: true,
  isIn: (c) => c.plan.seats !== 1 || c.newPlan.seats !== 1,
  without: (c) => ({ ...c, plan: { ...c.plan, seats: 1 }, newPlan: { ...c.newPlan, seats: 1 } }),
  whenOff(edges) {
    edges.seats = "one";
    if (CHANGES_SEATS.includes(edges.newPlan)) edges.newPlan = "dearer";
    if (edges.history === "otherSeats") edges.history = "one";
  },
  remove(source) {
    const { plan, newPlan } = source;
    const most = Math.max(plan.seats, newPlan.seats);
    return simplerThan(most, [1, 2, 3, 10, 100, 200, 1000]).map((count) => {
      const shrink = (held: number) => (held === most ? count : Math.min(held, Math.ceil(count / 2)));
      const id = count === 1 && newPlan.id === plan.id ? "pro" : newPlan.id;
      const fewer = { ...plan, seats: shrink(plan.seats) };
      return { ...source, plan: fewer, newPlan: { ...newPlan, id, seats: shrink(newPlan.seats) } };
    });
  },
  overLives: {
    isIn: (life) => itemsIn(life).some(({ seats = 1 }) => seats !== 1),
    begin: (draft) =>
      Object.assign(draft.plan, { seats: drawSeats(draft.random, draft.oneIn(4) ? "many" : "few", dearest(draft)) }),
    moves: {
      addSeats: (draft) => reseat(draft, pick(draft.random, [1, 1, 2, 10])),
      removeSeats: (draft) => reseat(draft, -pick(draft.random, [1, 1, 2, 10])),
    },
    remove(life) {
      const counts = [...new Set(itemsIn(life).map(({ seats = 1 }) => seats))].sort((a, b) => a - b);
      const recounted = (count: (seats: number) => number) =>
        withItems(life, (items) =>
          items.map((item) => (item.metered ? item : { ...item, seats: count(item.seats ?? 1) })),
        );
      const ranked = [1, 2, 10].map((least) => recounted((seats) => Math.min(seats, least + counts.indexOf(seats))));
      return [recounted(() => 1), ...ranked];
    },
  },
  conditions: {
    severalSeats: flag("the plan has more than one seat", (c) => c.plan.seats > 1),
    oneSeat: flag("the plan has one seat", (c) => c.plan.seats === 1),
  },
};

// biome-ignore format: a table, one condition a line
export const seatChangeConditions = {
  seatsOnly: flag("only the seats change", (c) => c.newPlan.id === c.plan.id && !c.newPlan.interval),
  seatsChange: flag("the number of seats changes", (c) => planTotal(c.newPlan) > 0 && c.newPlan.seats !== c.plan.seats),
  severalNewSeats: flag("the new plan has more than one seat", (c) => c.newPlan.seats > 1),
  oneNewSeat: flag("the new plan has one seat", (c) => c.newPlan.seats === 1),
  moreSeats: flag("seats are added", (c) => c.newPlan.seats > c.plan.seats),
  fewerSeats: flag("seats are removed from a plan that stays paid", (c) => planTotal(c.newPlan) > 0 && c.newPlan.seats < c.plan.seats),
};

export const seatCountConditions = {
  manySeats: atLeast(
    (value) => `the plan has at least ${value} seats`,
    SEAT_STEPS,
    (c) => c.plan.seats,
  ),
  manyNewSeats: atLeast(
    (value) => `the new plan has at least ${value} seats`,
    SEAT_STEPS,
    (c) => c.newPlan.seats,
  ),
};

export function drawSeats(random: Random, edge: Edges["seats"], unitAmount: number): number {
  if (edge === "one") return 1;
  const seats = edge === "few" ? random.nextInt(2, 9) : random.nextInt(10, pick(random, [50, 250, 2000]));
  return Math.max(1, Math.min(seats, Math.floor(TOTAL_MAX / (unitAmount || 1))));
}
