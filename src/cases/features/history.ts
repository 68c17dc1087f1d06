import type { Random } from "fast-check";
import { DAY_SECONDS } from "../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { localDay } from "../../billing/zone.js";
import { type CoreCase, copyPlan, FREE, type Plan, planAt, planTotal } from "../core.js";
import { anyPrice } from "../draw-price.js";
import type { Edges } from "../edges.js";
import { pick } from "../random.js";
import { atLeast, flag } from "./condition.js";
import { type CaseFeature, type Lists, simplerThan } from "./define.js";
import { drawSeats } from "./seats.js";

export const history: CaseFeature = {
  label: "earlier changes",
  onByDefault: true,
  isIn: (c) => c.history.length > 0,
  whenOff: (edges) => Object.assign(edges, { history: "none" }),
  remove: (source) => (source.history.length > 0 ? [{ ...source, history: [] }] : []),
  simplify: [fewerChanges, roundPrices],
  // Each earlier change keeps its distance from the last, and is dropped if the period has no room for it.
  retime(moved, source) {
    const [start, effective] = [parseInstant(moved.period.start), parseInstant(moved.effectiveAt)];
    moved.history = source.history.flatMap(({ plan, until }, index) => {
      const at = Math.max(start + 1 + index, effective - parseInstant(source.effectiveAt) + parseInstant(until));
      return at < effective ? [{ plan, until: formatInstant(at) }] : [];
    });
  },
  // biome-ignore format: a table, one condition a line
  conditions: {
    history: flag("the plan changed earlier in the period", (c) => c.history.length > 0),
    severalChanges: flag("the plan changed more than once earlier in the period", (c) => c.history.length > 1),
    manyChanges: atLeast((value) => `the plan changed at least ${value} times earlier in the period`, [3, 4, 10], (c) => c.history.length),
    sameDayChange: flag("the plan changed earlier on the same day", (c, s) => c.history.some(({ until }) => localDay(c.customer.timeZone, parseInstant(until)) === s.atDay)),
    heldBefore: flag("the plan was also held earlier in the period", (c) => c.history.some(({ plan }) => plan.id === c.plan.id)),
    goesBack: flag("the new plan was held earlier in the period", (c) => c.history.some(({ plan }) => plan.id === c.newPlan.id)),
    wasFree: flag("a free plan was held earlier in the period", (c) => c.history.some(({ plan }) => plan.unitAmount === 0)),
    afterUpgrade: flag("the period began on a cheaper plan", (c) => planTotal(c.history[0]?.plan ?? c.plan) < planTotal(c.plan)),
    afterDowngrade: flag("the period began on a dearer plan", (c) => planTotal(c.history[0]?.plan ?? c.plan) > planTotal(c.plan)),
    noHistory: flag("the plan did not change earlier in the period", (c) => c.history.length === 0),
  },
  facts: (c, { plan, local }) => ({
    Earlier: c.history.map((held) => `${plan(held.plan)} until ${local(held.until)}`).join("; "),
  }),
};

/** One earlier change, to a round price, a day or a minute before. */
function fewerChanges(source: CoreCase, { prices }: Lists): CoreCase[] {
  const last = source.history.at(-1);
  if (!last) return [];
  const plan = planAt("starter", prices?.[0] ?? 6000, 1, prices);
  const times = [DAY_SECONDS, 60].map((gap) => formatInstant(parseInstant(source.effectiveAt) - gap));
  const untils = simplerThan(last.until, times).filter((until) => until > source.period.start);
  const single = untils.map((until) => [{ plan, until }]);
  const shorter = [1, 2].filter((count) => count < source.history.length).map((count) => source.history.slice(-count));
  // A return to the earlier plan stays one.
  const newPlan = source.newPlan.id === last.plan.id ? plan : source.newPlan;
  return [
    ...single.map((held) => ({ ...source, history: held, newPlan })),
    ...shorter.map((held) => ({ ...source, history: held })),
  ];
}

/** Earlier plans that have to stay, at round prices below the plan's or above it. One that is held again is left alone. */
function roundPrices(source: CoreCase, { prices }: Lists): CoreCase[] {
  const isApart = ({ id, unitAmount }: Plan) => unitAmount > 0 && id !== source.plan.id && id !== source.newPlan.id;
  const isOdd = (plan: Plan) => isApart(plan) && (plan.unitAmount % 1000 !== 0 || plan.seats > 1);
  if (prices || !source.history.some(({ plan }) => isOdd(plan))) return [];
  return [1000, 100_000].map((step) => ({
    ...source,
    history: source.history.map(({ plan, until }, place) => ({
      plan: isApart(plan) ? { id: plan.id, unitAmount: step * (place + 1), seats: 1 } : plan,
      until,
    })),
  }));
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
  edges: Edges,
  plan: Plan,
  [start, effective]: [number, number],
  prices: number[] | undefined,
): CoreCase["history"] {
  const history: CoreCase["history"] = [];
  if (edges.history === "none") return history;
  const count = pick(random, CHANGES[edges.history]);
  let until = effective;
  for (let back = 0; back < count && until - 1 > start; back++) {
    // A long history takes short steps, or it would reach the period's start too soon.
    const step = edges.history === "sameDay" ? 1800 : edges.history === "long" ? (effective - start) >> 4 : until;
    until = random.nextInt(Math.max(start + 1, until - 1 - step), until - 1);
    history.unshift({ plan: earlierPlan(random, edges, plan, back, prices), until: formatInstant(until) });
  }
  return history;
}

/** The plan that was left `back` changes before the last. */
function earlierPlan(random: Random, edges: Edges, plan: Plan, back: number, prices: number[] | undefined): Plan {
  if (edges.history === "fromFree") return copyPlan(FREE);
  if (edges.history === "andBack" && back === 1) return copyPlan(plan);
  if (edges.history === "otherSeats")
    return { id: plan.id, unitAmount: plan.unitAmount, seats: plan.seats > 1 ? random.nextInt(1, plan.seats - 1) : 2 };
  const price = prices ? pick(random, prices) : anyPrice(random);
  const id = EARLIER_IDS[back] ?? `legacy${back}`;
  return planAt(id, price, drawSeats(random, edges.seats, price), prices);
}
