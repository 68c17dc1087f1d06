import type { Random } from "fast-check";
import { onceEach } from "../base/once-each.js";
import { formatInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { instantAt, localDay } from "../billing/zone.js";
import { type Case, planAt } from "./case.js";
import { caseId } from "./case-id.js";
import { deriverFor } from "./derive.js";
import { drawNewPlan } from "./draw-new-plan.js";
import { drawEffectiveTime, drawPeriod } from "./draw-period.js";
import { drawPrice } from "./draw-price.js";
import { drawTie } from "./draw-tie.js";
import { drawEdges, type Edges, openingEdges } from "./edges.js";
import { CURRENCIES } from "./features/currencies.js";
import { drawHistory } from "./features/history.js";
import { allFeatures, type CaseSettings, defaultIntervals, featureDefinitions } from "./features/index.js";
import { drawSeats } from "./features/seats.js";
import { mannerAt } from "./features/talk.js";
import { zonesFor } from "./features/time-zones.js";
import { lifeDrawer } from "./life/generate.js";
import type { AnyCase } from "./life/life.js";
import { mix, pick, randomAt, seedKey } from "./random.js";

/** The cases before this index are edges that every run meets; the rest are sampled. */
export const OPENING_CASES = openingEdges.length;

export type DrawCase = (random: Random, id: string, opening?: number) => Case;

/** `opening` is the case's place in a run, where that decides its edges. */
export function caseDrawer(settings: CaseSettings): DrawCase {
  const { features, prices, intervals = defaultIntervals } = settings;
  const on = features.map((feature) => featureDefinitions[feature]);
  const restrictions = allFeatures.flatMap((feature) => (!on.includes(feature) && feature.whenOff) || []);
  const usual = allFeatures.flatMap((feature) => (on.includes(feature) && feature.onByDefault && feature.draw) || []);
  const extras = on.flatMap(({ onByDefault, draw }) => (!onByDefault && draw) || []);
  const adjustments = allFeatures.flatMap((feature) => (on.includes(feature) && feature.adjust) || []);
  const derive = deriverFor(settings);

  return (random, id, opening = OPENING_CASES) => {
    const edges = opening < OPENING_CASES ? { ...(openingEdges[opening] as Edges) } : drawEdges(random);
    for (const restrict of restrictions) restrict(edges);

    const timeZone = pick(random, settings.timeZones ?? zonesFor(edges));
    const currency = pick(random, settings.currencies ?? CURRENCIES[edges.currency]);
    const interval = intervals.includes(edges.interval) ? edges.interval : pick(random, intervals);
    const period = drawPeriod(random, edges, timeZone, interval);
    const cycleDays = period.endDay - period.startDay;

    const listed = prices && pick(random, prices);
    const variant = opening < OPENING_CASES ? (edges.variant ?? 0) : random.nextInt(0, 11);
    const tie = drawTie(random, edges, cycleDays, listed, variant);
    const effective = tie
      ? instantAt(timeZone, period.endDay - tie.left - Number(tie.dayIsUsed), 0)
      : drawEffectiveTime(random, edges.position, period);
    const day = Math.min(cycleDays, localDay(timeZone, effective) - period.startDay + 1);
    let unitAmount = listed ?? tie?.price ?? drawPrice(random, edges.price);
    if (edges.discount === "percentTie" && !prices && unitAmount % 2 === 0) unitAmount++;
    const plan = planAt("basic", unitAmount, drawSeats(random, edges.seats, unitAmount), prices);

    const history = drawHistory(random, edges, plan, [period.start, effective], prices);
    const draft: Case = {
      id,
      customer: { id: "cus_1", currency, timeZone },
      period: { start: formatInstant(period.start), end: formatInstant(period.end), interval },
      plan,
      history,
      effectiveAt: formatInstant(effective),
      newPlan: drawNewPlan(random, edges, { plan, history }, prices),
      cycleDays,
      day,
      currencyDecimals: currencyDecimals(currency),
    };
    const drawn = { edges, period, intervals, prices };
    for (const draw of usual) draw(random, draft, drawn);
    for (const draw of chooseExtras(random, edges, extras, opening)) draw(random, draft, drawn);
    for (const adjust of adjustments) adjust(random, draft);
    return derive ? derive(draft) : draft;
  };
}

function chooseExtras<Extra>(random: Random, edges: Edges, enabled: Extra[], opening: number): Extra[] {
  if (enabled.length === 0) return enabled;
  if (edges.extras === "none") return [];
  if (edges.extras === "several") return enabled.filter(() => random.nextBoolean());
  return [opening < OPENING_CASES ? (enabled[opening % enabled.length] as Extra) : pick(random, enabled)];
}

const drawerFor = onceEach(caseDrawer);
const lifeDrawerFor = onceEach(lifeDrawer);

/** Case `index` of a run, from 0. It depends on these arguments alone, and its id is unique within the run. */
export function caseAt(settings: CaseSettings, seed: number, index: number): AnyCase {
  const subject = plainCaseAt(settings, seed, index);
  return settings.talks ? { ...(subject as Case), talk: mannerAt(seed, index) } : subject;
}

/** The same with the plainest customer, whose manner can't be what moves an amount. */
export function plainCaseAt(settings: CaseSettings, seed: number, index: number): AnyCase {
  const [random, id] = [randomAt(seed, index), caseId(mix(seedKey(seed) + index))];
  if (settings.lives) return lifeDrawerFor(settings)(random, id, (seedKey(seed) >>> 12) + index);
  return drawerFor(settings)(random, id, index);
}
