import { quote, suggest } from "../base/suggest.js";
import { DAY_SECONDS } from "../billing/calendar.js";
import { parseInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { isBefore } from "../billing/written-instant.js";
import { AMOUNT_MAX } from "../cases/amounts.js";
import { dearestFee, feeOf, hasItems, type Item, type Life, priceOfItem, type Step } from "../cases/life/life.js";
import type { WrittenLife } from "./case-schema.js";
import { shortestDays } from "./finish-case.js";
import { instantReader } from "./instant-reader.js";
import type { Problem } from "./parse.js";

/** Some ninety years of months, and few enough renewals for one reply. */
const PERIODS_MAX = 1200;
const OVER_THE_LIMIT = "over the limit of 10^15 minor units";

type Refuse = (path: PropertyKey[], message: string) => void;

/** Fills in and checks what one step alone can't say, adding to `problems` what is wrong. */
export function finishLife(written: WrittenLife, problems: Problem[], clockZone?: string): Life | undefined {
  const { customer, metadata } = written;
  const instant = instantReader(customer.timeZone, clockZone, problems);
  const steps = written.steps.map((given, place) => {
    const step = { ...given, at: instant(given.at, "steps", place, "at") } as Step;
    if (hasItems(step))
      step.items = step.items.map((item) => (item.metered ? item : { ...item, seats: item.seats ?? 1 }));
    if (step.operation === "subscribe" && step.trialEndsAt !== undefined)
      step.trialEndsAt = instant(step.trialEndsAt, "steps", place, "trialEndsAt");
    return step;
  });
  const life: Life = {
    id: written.id ?? "case",
    customer,
    currencyDecimals: written.currencyDecimals ?? currencyDecimals(customer.currency),
    steps: steps as Life["steps"],
    until: instant(written.until, "until"),
    ...(metadata !== undefined && { metadata }),
  };
  if (problems.length > 0) return undefined;

  for (const [place, step] of steps.entries()) {
    const refuse: Refuse = (path, message) => problems.push({ path: ["steps", place, ...path], message });
    checkPlace(step, steps[place - 1], refuse);
    if (hasItems(step)) checkItems(step.items, refuse);
  }
  if (problems.length > 0) return undefined;

  const last = (steps.at(-1) as Step).at;
  const periods = periodsIn(life);
  const refuseEnd = (why: string) => void problems.push({ path: ["until"], message: `is ${life.until}${why}` });
  if (isBefore(life.until, last)) return refuseEnd(`. It must not be before the last step, at ${last}.`);
  if (periods > PERIODS_MAX) return refuseEnd(`, over ${PERIODS_MAX} periods after the start. Choose an earlier one.`);
  return life;
}

function checkPlace(step: Step, before: Step | undefined, refuse: Refuse): void {
  if (!before && step.operation !== "subscribe")
    refuse(["operation"], `is ${quote(step.operation)}. A life begins with "subscribe".`);
  if (before && step.operation === "subscribe")
    refuse(["operation"], 'is "subscribe", as only the first step may be. Use "change", or begin another life.');
  if (before && isBefore(step.at, before.at))
    refuse(["at"], `is ${step.at}, and the step before it is at ${before.at}. List the steps oldest first.`);
  if (step.operation === "subscribe" && step.trialEndsAt && !isBefore(step.at, step.trialEndsAt))
    refuse(["trialEndsAt"], `is ${step.trialEndsAt}. It must be after the start, ${step.at}; for no trial, remove it.`);
}

function checkItems(items: Item[], refuse: Refuse): void {
  for (const [place, { id, unitAmount, tiers, seats, metered }] of items.entries()) {
    const refuseItem: Refuse = (path, message) => refuse(["items", place, ...path], message);
    if (items.findIndex((other) => other.id === id) < place)
      refuseItem(["id"], `is ${quote(id)}, as is an earlier item's. List it once, with all its seats.`);
    if (unitAmount === undefined && !tiers) refuseItem([], 'has no price. Add "unitAmount" or "tiers".');
    if (unitAmount !== undefined && tiers) refuseItem([], 'has both "unitAmount" and "tiers". Keep one.');
    if (metered && seats !== undefined)
      refuseItem(["seats"], `is ${seats}, but a metered item prices its usage, and has no seats. Remove it.`);
    for (const [at, { upTo }] of tiers?.steps.entries() ?? []) {
      const path = ["tiers", "steps", at, "upTo"];
      const [below, isLast] = [tiers?.steps[at - 1]?.upTo ?? 0, at + 1 === tiers?.steps.length];
      if (isLast && upTo !== null) refuseItem(path, `is ${upTo}. The last tier has no end: write null.`);
      else if (!isLast && upTo === null) refuseItem(path, "is null, as only the last tier's may be. Give it its end.");
      else if (upTo !== null && upTo <= below) refuseItem(path, `is ${upTo}. Tiers rise: it must be over ${below}.`);
    }
  }
  if (feeOf(items) > AMOUNT_MAX) refuse(["items"], `cost ${feeOf(items)} a period, which is ${OVER_THE_LIMIT}.`);
}

/** At most: each interval is taken to hold from the step that names it. */
function periodsIn({ steps, until }: Life): number {
  const spans = steps.flatMap((step) =>
    hasItems(step) && step.interval ? { ...step, days: shortestDays[step.interval] } : [],
  );
  return spans.reduce((sum, { at, days }, place) => {
    const seconds = parseInstant(spans[place + 1]?.at ?? until) - parseInstant(at);
    return sum + seconds / (days * DAY_SECONDS);
  }, 0);
}

/** What is refused only in a file that a user wrote: shrinking, or a list of huge prices, may make such a life. */
export function likelySlipsIn(life: Life): Problem[] {
  const metered = life.steps.flatMap((step) => (hasItems(step) ? step.items.filter((item) => item.metered) : []));
  const names = [...new Set(metered.map(({ id }) => id))];
  let total = dearestFee(life) * (Math.floor(periodsIn(life)) + life.steps.filter(hasItems).length);
  for (const [place, step] of life.steps.entries()) {
    if (step.operation !== "usage") continue;
    const priced = metered.filter(({ id }) => id === step.item);
    if (priced.length === 0) {
      const fix = names.length > 0 ? suggest(step.item, names) : 'Give that item "metered": true.';
      return [
        { path: ["steps", place, "item"], message: `is ${quote(step.item)}, which no step lists as metered. ${fix}` },
      ];
    }
    total += Math.max(...priced.map((item) => priceOfItem(item, step.quantity)));
  }
  const message = `could bill ${OVER_THE_LIMIT} in all. Check the prices and quantities, or shorten the life.`;
  return total > AMOUNT_MAX ? [{ path: ["steps"], message }] : [];
}
