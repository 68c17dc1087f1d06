import type { Random } from "fast-check";
import { onceEach } from "../base/once-each.js";
import { formatInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { instantAt, localDay } from "../billing/zone.js";
import { type Aim, drawAim, openingAims } from "./aim.js";
import { type Case, planTotal } from "./case.js";
import { caseId } from "./case-id.js";
import { addFractions, type Extra, extras } from "./draw-extras.js";
import { drawEffectiveTime, drawPeriod } from "./draw-period.js";
import { drawHistory, drawNewPlan, drawSeats, planAt } from "./draw-plans.js";
import { drawDiscount, drawPrice } from "./draw-price.js";
import { drawTie } from "./draw-tie.js";
import { type CaseSettings, defaultIntervals } from "./features.js";
import { mix, pick, randomAt, seedKey } from "./random.js";

/** The cases before this index are edges that every run meets; the rest are sampled. */
export const OPENING_CASES = openingAims.length;

const CURRENCIES: Record<Aim["currency"], string[]> = {
  home: ["USD"],
  twoDecimals: ["EUR", "EUR", "GBP", "INR", "TWD", "CHF"],
  noDecimals: ["JPY", "JPY", "KRW", "CLP", "VND"],
  threeDecimals: ["KWD", "BHD", "TND"],
};

const ZONES: Record<Aim["zone"], string[]> = {
  utc: ["UTC"],
  west: [
    "America/New_York",
    "America/Los_Angeles",
    "America/Los_Angeles",
    "America/St_Johns",
    "Pacific/Honolulu",
    "America/Argentina/Buenos_Aires",
  ],
  east: ["Europe/Berlin", "Europe/London", "Australia/Sydney", "Asia/Tokyo", "Asia/Kolkata", "Pacific/Kiritimati"],
};
const CHANGING_ZONES = {
  utc: ["UTC"],
  west: ["America/New_York", "America/Los_Angeles"],
  east: ["Europe/Berlin", "Europe/London"],
};

/** The zones in which a class of calendar holds its edge. */
const ZONES_FOR: Partial<Record<Aim["calendar"], typeof ZONES>> = {
  clockChange: CHANGING_ZONES,
  clocksBack: CHANGING_ZONES,
  midnightGap: { ...ZONES, west: ["America/Santiago"] },
};

/** The class that an axis keeps while its feature is off. */
const PLAIN = [
  ["seats", { seats: "one" }],
  ["history", { history: "none" }],
  ["currencies", { currency: "home" }],
  ["timeZones", { zone: "utc" }],
  ["anchorTimes", { anchorTime: "midnight" }],
  ["discounts", { discount: "none" }],
] as const;

const CHANGES_SEATS: Aim["newPlan"][] = ["seatsOnly", "withSeats", "moreDigits"];

export type DrawCase = (random: Random, id: string, opening?: number) => Case;

/** `opening` is the case's place in a run, where that decides what it aims at. */
export function caseDrawer(settings: CaseSettings): DrawCase {
  const { features, prices, intervals = defaultIntervals } = settings;
  const plain = PLAIN.filter(([feature]) => !features.includes(feature)).map(([, classes]) => classes);
  const hasSeats = features.includes("seats");
  const hasFractions = features.includes("fractionalRates");
  const enabledExtras = features.flatMap((feature) => extras[feature] ?? []);

  return (random, id, opening = OPENING_CASES) => {
    const aim = opening < OPENING_CASES ? { ...(openingAims[opening] as Aim) } : drawAim(random);
    for (const classes of plain) Object.assign(aim, classes);
    if (!hasSeats && CHANGES_SEATS.includes(aim.newPlan)) aim.newPlan = "dearer";
    if (!hasSeats && aim.history === "otherSeats") aim.history = "one";

    const zones = (ZONES_FOR[aim.calendar] ?? ZONES)[aim.zone];
    const timeZone = pick(random, settings.timeZones ?? zones);
    const currency = pick(random, settings.currencies ?? CURRENCIES[aim.currency]);
    const interval = intervals.includes(aim.interval) ? aim.interval : pick(random, intervals);
    const period = drawPeriod(random, aim, timeZone, interval);
    const cycleDays = period.endDay - period.startDay;

    const listed = prices && pick(random, prices);
    const tie = drawTie(
      random,
      aim,
      cycleDays,
      listed,
      opening < OPENING_CASES ? (aim.variant ?? 0) : random.nextInt(0, 11),
    );
    const effective = tie
      ? instantAt(timeZone, period.endDay - tie.left - Number(tie.dayIsUsed), 0)
      : drawEffectiveTime(random, aim.position, period);
    const day = Math.min(cycleDays, localDay(timeZone, effective) - period.startDay + 1);
    let unitAmount = listed ?? tie?.price ?? drawPrice(random, aim.price);
    if (aim.discount === "percentTie" && !prices && unitAmount % 2 === 0) unitAmount++;
    const plan = planAt("basic", unitAmount, drawSeats(random, aim.seats, unitAmount), prices);

    const history = drawHistory(random, aim, plan, [period.start, effective], prices);
    const draft: Case = {
      id,
      customer: { id: "cus_1", currency, timeZone },
      period: { start: formatInstant(period.start), end: formatInstant(period.end), interval },
      plan,
      history,
      effectiveAt: formatInstant(effective),
      newPlan: drawNewPlan(random, aim, { plan, history }, prices),
      cycleDays,
      day,
      currencyDecimals: currencyDecimals(currency),
    };
    const discount = drawDiscount(random, aim.discount, planTotal(plan), planTotal(draft.newPlan));
    if (discount) draft.discount = discount;
    for (const extra of chooseExtras(random, aim, enabledExtras, opening)) {
      extra(random, draft, period, intervals);
    }
    if (hasFractions && random.nextBoolean()) addFractions(random, draft);
    return draft;
  };
}

function chooseExtras(random: Random, aim: Aim, enabled: Extra[], opening: number): Extra[] {
  if (enabled.length === 0) return enabled;
  if (aim.extras === "none") return [];
  if (aim.extras === "several") return enabled.filter(() => random.nextBoolean());
  return [opening < OPENING_CASES ? (enabled[opening % enabled.length] as Extra) : pick(random, enabled)];
}

const drawerFor = onceEach(caseDrawer);

/** Case `index` of a run, from 0. It depends on these arguments alone, and its id is unique within the run. */
export function caseAt(settings: CaseSettings, seed: number, index: number): Case {
  return drawerFor(settings)(randomAt(seed, index), caseId(mix(seedKey(seed) + index)), index);
}
