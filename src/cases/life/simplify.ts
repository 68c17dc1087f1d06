import { DAY_SECONDS, dayNumber } from "../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { instantAt, localDay, localTime } from "../../billing/zone.js";
import type { Interval } from "../core.js";
import { allFeatures, type CaseSettings } from "../features/index.js";
import { usualStart } from "./draft.js";
import { type Item, itemsIn, type Life, type Step, withItems, withSteps, withTimes } from "./steps.js";

/** Simpler versions of a life, simplest first. */
export type LifeSimplification = (life: Life, settings: CaseSettings) => Life[];

const fewerSteps: LifeSimplification = (life) => {
  const { steps } = life;
  const without = (from: number, to: number) =>
    withSteps(life, (step, place) => (place >= from && place < to ? undefined : step));
  /** Subscribes straight to what a later step changes to. */
  const startingWith = (step: Step, place: number): Life[] => {
    if (step.operation !== "change") return [];
    const { items, interval = steps[0].interval, discount = steps[0].discount } = step;
    const first = { ...steps[0], interval, items, ...(discount && { discount }) };
    return [{ ...life, steps: [first, ...steps.slice(place + 1)] }];
  };
  const places = [...steps.keys()].slice(1);
  return [
    ...places.map((place) => without(place, steps.length)),
    ...places.toReversed().flatMap((place) => (place > 1 ? without(1, place) : [])),
    ...places.map((place) => without(place, place + 1)),
    ...places.slice(0, -1).map((place) => without(place, place + 2)),
    ...steps.flatMap(startingWith).reverse(),
    // Two steps may be needed only together, as a pause and its resuming are.
    ...places.flatMap((place) =>
      places
        .slice(place + 1, place + 3)
        .map((other) => withSteps(life, (step, at) => (at === place || at === other ? undefined : step))),
    ),
  ];
};

/** April 2026 has 30 days. The others keep a billing day that a short month moves. */
const FIRST_DAYS = [dayNumber(2026, 4, 1), dayNumber(2026, 1, 31), dayNumber(2028, 2, 29)];
const STEP_DAYS = [10, 15, 20, 22, 24, 25, 26, 27];

/** The life at round days of round periods, its steps in the same order, and as far apart in periods as `periodsApart` allows. */
function laidOut(life: Life, firstDay: number, interval: Interval, periodsApart: number): Life {
  const [{ at: first, trialEndsAt = first, interval: before }] = life.steps;
  const { timeZone } = life.customer;
  const [start, anchor] = [parseInstant(first), parseInstant(trialEndsAt)];
  const newStart = instantAt(timeZone, firstDay, 0);
  const newAnchor = anchor > start ? instantAt(timeZone, firstDay + 30, 0) : newStart;
  const moved = new Map([[start, newStart]]);
  let [place, newPlace, count] = [anchor > start ? -1 : 0, anchor > start ? -1 : 0, 0];
  const instants = [anchor, ...life.steps.map(({ at }) => parseInstant(at))].sort((a, b) => a - b);
  for (const at of new Set(instants.filter((one) => one > start))) {
    const from = place;
    while (usualStart(timeZone, anchor, before, place + 1) <= at) place++;
    const isOnRenewal = place >= 0 && at === usualStart(timeZone, anchor, before, place);
    const passed = Math.min(place - from, Math.max(periodsApart, Number(isOnRenewal || from < 0)));
    if (passed > 0) [newPlace, count] = [newPlace + passed, 0];
    const periodStart = newPlace < 0 ? newStart : usualStart(timeZone, newAnchor, interval, newPlace);
    const days = isOnRenewal ? 0 : interval === "week" ? Math.min(6, 2 + count++) : (STEP_DAYS[count++] ?? 27);
    moved.set(at, instantAt(timeZone, localDay(timeZone, periodStart) + days, 0));
  }
  const timed = withSteps(
    withTimes(life, (at) => moved.get(at) ?? at),
    (step) => (step.operation === "subscribe" ? { ...step, interval } : step),
  );
  const owed =
    (parseInstant(life.until) - (instants.at(-1) as number)) / (usualStart(timeZone, anchor, before, 1) - anchor);
  const later = Math.max(2, Math.ceil(owed) + 1);
  return {
    ...timed,
    until: formatInstant(usualStart(timeZone, newAnchor, interval, newPlace + later) + 27 * DAY_SECONDS),
  };
}

const roundTimes: LifeSimplification = (life, { intervals }) => {
  const { interval } = life.steps[0];
  const changes = life.steps.some((step) => step.operation === "change" && step.interval === "month");
  const plainest = intervals?.includes("month") === false || changes ? interval : "month";
  return [...new Set<Interval>([plainest, interval])].flatMap((other) =>
    FIRST_DAYS.flatMap((day) => [0, 1, 2].map((periodsApart) => laidOut(life, day, other, periodsApart))),
  );
};

const midnights: LifeSimplification = (life) => {
  const { timeZone } = life.customer;
  const time = localTime(timeZone, parseInstant(life.steps[0].at));
  const onTheHour = (at: number) => at - (localTime(timeZone, at) % 3600);
  return [withTimes(life, (at) => instantAt(timeZone, localDay(timeZone, at), time)), withTimes(life, onTheHour)];
};

/** One ladder is steep. The last leaves fractions and halves, for a cause that lies in rounding. */
const LADDERS = [
  [3000, 6000, 9000, 12_000, 15_000, 18_000],
  [1000, 2000, 5000, 10_000, 20_000, 50_000],
  [1000, 30_000, 90_000, 120_000, 150_000, 180_000],
  [1001, 2003, 4995, 9999, 24_995, 49_999],
];

const roundPrices: LifeSimplification = (life, { prices }) => {
  if (prices) return [];
  const priceOf = ({ unitAmount, tiers }: Item) =>
    unitAmount ?? Math.max(...(tiers?.steps ?? []).map((tier) => tier.unitAmount));
  const fees = itemsIn(life).filter(({ metered }) => !metered);
  const held = [...new Set(fees.map(priceOf))].sort((a, b) => a - b);
  const repriced = (item: Item, to: number): Item => {
    if (!item.tiers) return { ...item, unitAmount: to };
    const steps = item.tiers.steps.map((tier) => ({
      ...tier,
      unitAmount: Math.round((tier.unitAmount * to) / (priceOf(item) || 1) / 50) * 50,
    }));
    return { ...item, tiers: { ...item.tiers, steps } };
  };
  const onLadder = (ladder: number[], keepsFree: boolean) => {
    const rungs = held.filter((price) => price > 0 || !keepsFree);
    const rung = (item: Item) => (item.metered ? undefined : ladder[rungs.indexOf(priceOf(item))]);
    const renamed = (item: Item) => (item.id === "free" ? { ...item, id: "starter" } : item);
    return withItems(life, (items) =>
      items.map((item) => (rung(item) ? renamed(repriced(item, rung(item) as number)) : item)),
    );
  };
  const dear = [30, 60, 90, 120, 150, 180].map((price) => price * 10 ** (String(held.at(-1)).length - 2));
  return [...LADDERS, ...((held.at(-1) ?? 0) > 50_000 ? [dear] : [])].flatMap((ladder) => [
    onLadder(ladder, false),
    onLadder(ladder, true),
  ]);
};

/** A change that says when it is to happen is the plainer to follow, and one at once the plainest. */
const plainChanges: LifeSimplification = (life) =>
  life.steps.flatMap((step, place) => {
    if (step.operation !== "change" || step.when === "now") return [];
    const others = step.when ? (["now"] as const) : (["now", "period-end"] as const);
    return others.map((when) => withSteps(life, (one, at) => (at === place ? { ...step, when } : one)));
  });

const earlierEnd: LifeSimplification = (life) => {
  const last = parseInstant((life.steps.at(-1) as Step).at);
  const ends = [1, 2, 3, 7, 13, 25].map((months) => last + months * 31 * DAY_SECONDS);
  return ends.filter((end) => end < parseInstant(life.until)).map((end) => ({ ...life, until: formatInstant(end) }));
};

const removals = allFeatures.flatMap(({ overLives }): LifeSimplification[] =>
  overLives?.remove ? [(life, lists) => (overLives.isIn(life) ? (overLives.remove?.(life, lists) ?? []) : [])] : [],
);

/** Each is tried until it gives nothing simpler: first the fewest steps, and then the plainest values. */
export const fewerInLife = [fewerSteps, ...removals];
export const plainerInLife = [roundTimes, midnights, roundPrices, plainChanges, earlierEnd];
