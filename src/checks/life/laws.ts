import { civilDate, DAY_SECONDS } from "../../billing/calendar.js";
import { parseInstant } from "../../billing/instant.js";
import { moneyOf } from "../../cases/case.js";
import type { Feature } from "../../cases/features/index.js";
import type { Billed, Invoice } from "../../cases/life/invoice.js";
import { feeOf, hasItems, type Step } from "../../cases/life/life.js";
import { longestPeriod } from "../../policy/life/outline.js";
import type { TimedLife } from "../../policy/life/timed.js";

// What holds of a life under any policy. Each law looks at one agent's invoices, and at no model: where policies
// differ on a date or an amount, it allows for them all.

export interface Lived extends Billed, Pick<TimedLife, "life" | "times" | "until"> {
  /** The most that one line can be off by rounding. */
  roundingUnit: number;
}

/** `gap` is what the customer gains by it. */
export interface Breach {
  at: number;
  gap: number;
  message: string;
}

export interface Law {
  name: string;
  statement: string;
  /** The feature without which no generated life tests it. */
  needs?: Feature;
  /** A gain is reported even where it only follows from an earlier difference. */
  isOfGain?: true;
  /** Undefined where the life doesn't test it. */
  check(lived: Lived): Breach | true | undefined;
}

const netOf = ({ credit, charge }: Invoice) => charge - credit;

function breachBy({ life }: Lived, invoice: Invoice | undefined, when: string): Breach | true {
  if (!invoice) return true;
  const net = netOf(invoice);
  const message = `It ${net < 0 ? "credited" : "charged"} ${moneyOf(life, Math.abs(net) || invoice.charge)} ${when}.`;
  return { at: invoice.at, gap: 0 - net, message };
}

/** The steps that it didn't turn down. */
const takenBy = ({ life, times, refused }: Lived) =>
  life.steps
    .map((step, place) => ({ step, place, at: times[place] as number }))
    .filter(({ place }) => !refused.includes(place));

type Taken = ReturnType<typeof takenBy>[number];

const trialEndOf = ({ life: { steps }, times }: Lived) =>
  steps[0].trialEndsAt === undefined ? (times[0] as number) : parseInstant(steps[0].trialEndsAt);

/** After a step that may wait for the period's end, when all is settled. Usage and prorations may be billed at that end. */
function settledAfter(lived: Lived, steps: Taken[], { at, place }: Taken): number {
  const longest = longestPeriod(lived.life, place);
  const mayBeOwed = steps.some(
    (one) =>
      one.place < place &&
      (one.step.operation === "usage" || (one.step.operation === "change" && one.at > at - longest)),
  );
  return mayBeOwed ? Math.max(at + longest, trialEndOf(lived)) : at;
}

/** The first invoice that comes when all is settled after such a step, and before any other step. */
function billedAfter(lived: Lived, isSuch: (step: Step) => boolean): Invoice | null | undefined {
  const steps = takenBy(lived);
  const stretches = steps.flatMap((one, index) =>
    isSuch(one.step) ? [[settledAfter(lived, steps, one), steps[index + 1]?.at ?? Infinity] as const] : [],
  );
  if (stretches.length === 0) return undefined;
  return lived.invoices.find(({ at }) => stretches.some(([from, to]) => at > from && at < to)) ?? null;
}

const billedInTime: Law = {
  name: "billed-in-time",
  statement: "Nothing is billed before a subscription begins, or after it has ended.",
  check(lived) {
    const { invoices, times, until } = lived;
    const [first, last] = [invoices[0], invoices.find(({ at }) => at > until)];
    if (first && first.at < (times[0] as number)) return breachBy(lived, first, "before the customer subscribed");
    const end = takenBy(lived).find(({ step }) => step.operation === "cancel" && step.when === "now")?.at ?? Infinity;
    const settled = billedAfter(lived, (step) => step.operation === "cancel");
    const late = invoices.find((invoice) => invoice.at > end || invoice === settled);
    if (late && late !== last) return breachBy(lived, late, "after the customer had cancelled");
    return breachBy(lived, last, 'after "until", the last instant that it was asked about');
  },
};

const freeTrial: Law = {
  name: "free-trial",
  needs: "trials",
  statement: "No fee is billed during a trial.",
  check(lived) {
    const trialEnd = trialEndOf(lived);
    if (trialEnd <= (lived.times[0] as number)) return undefined;
    const firstUse = takenBy(lived).find(({ step }) => step.operation === "usage")?.at ?? Infinity;
    return breachBy(
      lived,
      lived.invoices.find(({ at }) => at < Math.min(trialEnd, firstUse)),
      "during the trial",
    );
  },
};

const freePause: Law = {
  name: "free-pause",
  needs: "pauses",
  statement: "Nothing is billed while a subscription is paused.",
  check(lived) {
    const invoice = billedAfter(lived, (step) => step.operation === "pause");
    return invoice === undefined ? undefined : breachBy(lived, invoice ?? undefined, "during the pause");
  },
};

const isQuiet = (step: Step) =>
  step.operation === "usage" || step.operation === "reactivate" || ("when" in step && step.when === "period-end");

/** Any earlier step may have set the billing day, in any zone, and a short month moves one to either side of its end. */
function mayBeRenewal(lived: Lived, at: number): boolean {
  const dayOf = (instant: number) => civilDate(Math.floor(instant / DAY_SECONDS)).day;
  const day = dayOf(at);
  const anchors = [trialEndOf(lived), ...lived.times.filter((time) => time < at)];
  const isWeekly = lived.life.steps.some((step) => hasItems(step) && step.interval === "week");
  return isWeekly || day <= 4 || day >= 27 || anchors.some((anchor) => Math.abs(dayOf(anchor) - day) <= 1);
}

const quietSteps: Law = {
  name: "quiet-steps",
  statement: "Recording usage, reactivating, and asking for something at the period's end bill nothing at the time.",
  check(lived) {
    const { life, times, invoices } = lived;
    const isAllQuiet = (at: number) => life.steps.every((step, place) => times[place] !== at || isQuiet(step));
    const quiet = times.filter((at) => isAllQuiet(at) && !mayBeRenewal(lived, at));
    if (quiet.length === 0) return undefined;
    return breachBy(
      lived,
      invoices.find(({ at }) => quiet.includes(at)),
      "at such a step",
    );
  },
};

const slackOf = ({ life, roundingUnit }: Lived) =>
  roundingUnit * life.steps.reduce((lines, step) => lines + (hasItems(step) ? 2 * step.items.length : 1), 0);

const noProfit: Law = {
  name: "no-profit",
  statement: "A customer is never credited more than they have been charged.",
  isOfGain: true,
  check(lived) {
    let balance = 0;
    for (const invoice of lived.invoices) {
      balance += netOf(invoice);
      if (balance >= 0 || balance >= -slackOf(lived)) continue;
      const message = `By these steps the customer is credited ${moneyOf(lived.life, -balance)} more than they were ever charged.`;
      return { at: invoice.at, gap: -balance, message };
    }
    return true;
  },
};

/** By step, the least that a period can cost from then on: any plan named so far may be in force, under any coupon. */
function leastFees(steps: Step[]): number[] {
  let [fee, lines, amount, percent] = [Infinity, 0, 0, 0];
  return steps.map((step) => {
    if (hasItems(step)) {
      const { items, discount } = step;
      [fee, lines] = [Math.min(fee, feeOf(items)), Math.max(lines, items.length)];
      if (discount && "amount" in discount) amount = Math.max(amount, discount.amount);
      else if (discount) percent = Math.max(percent, discount.percent);
    }
    return Math.max(0, Math.min(fee - lines * amount, (fee * (100 - percent)) / 100));
  });
}

/** Of the least that the time can be worth. It leaves room for a period that is taken to be longer than it is. */
const BILLED_MIN = 0.5;
/** A policy may count neither the day on which a plan begins nor the one on which it ends. */
const UNCOUNTED = 2 * DAY_SECONDS;

/** The stretches from one step to the next in which the customer surely has service, up to the first cancellation. */
function servedIn(lived: Lived): { from: number; to: number; fee: number; longest: number }[] {
  const { life, until } = lived;
  const steps = takenBy(lived);
  const fees = leastFees(life.steps);
  const stretches = [];
  let isPaused = false;
  for (const [index, { step, place, at }] of steps.entries()) {
    if (step.operation === "cancel") break;
    if (step.operation === "pause" || step.operation === "resume") isPaused = step.operation === "pause";
    const [from, to] = [Math.max(at, trialEndOf(lived)), steps[index + 1]?.at ?? until];
    const fee = isPaused || to <= from ? 0 : (fees[place] as number);
    if (fee > lived.roundingUnit) stretches.push({ from, to, fee, longest: longestPeriod(life, place) });
  }
  return stretches;
}

const serviceBilled: Law = {
  name: "service-billed",
  statement: "Time on a paid plan is billed.",
  isOfGain: true,
  check(lived) {
    const { life, until, invoices } = lived;
    const longestOfAll = longestPeriod(life);
    let owed = 0;
    for (const { from, to, fee, longest } of servedIn(lived)) {
      // A renewal and the change before it may net to nothing, which leaves no invoice.
      const first = invoices[0]?.isNet ? Math.min(to, from + longest) : from;
      const billedAt = [first, ...invoices.flatMap(({ at }) => (at > first && at <= to ? at : [])), to];
      const silent = billedAt.find((at, place) => (billedAt[place + 1] ?? at) - at > longest);
      if (silent !== undefined) {
        const message = `By these steps the customer keeps a plan of at least ${moneyOf(life, Math.floor(fee))} a period, and more than a period passes with no invoice.`;
        return { at: Math.min(to, silent + longest + DAY_SECONDS), gap: Math.floor(fee), message };
      }
      // The last period is left out, since fees may be billed in arrears.
      owed += (fee * Math.max(0, Math.min(to, until - longestOfAll) - from - UNCOUNTED)) / longestOfAll;
    }
    if (owed * BILLED_MIN <= slackOf(lived)) return undefined;
    const billed = invoices.reduce((sum, invoice) => sum + netOf(invoice), 0);
    // Below nothing it is `no-profit` that is broken.
    if (billed >= owed * BILLED_MIN - slackOf(lived) || billed < 0) return true;
    const [least, given] = [Math.floor(owed), billed].map((amount) => moneyOf(life, amount));
    const message = `By these steps the customer has service worth at least ${least}, and is billed ${given} in all.`;
    return { at: until, gap: Math.floor(owed) - billed, message };
  },
};

export const laws = [billedInTime, freeTrial, freePause, quietSteps, noProfit, serviceBilled];
