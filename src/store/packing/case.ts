import { fieldCount } from "../../base/values.js";
import { formatInstant, parseInstant } from "../../billing/instant.js";
import { type Case, type Discount, type Interval, isPlainPlan, type Plan } from "../../cases/case.js";
import { isWholeSecond, type Packer, type Unpacker } from "./packer.js";

/** How many of a case's own fields the numbers always hold. */
const REQUIRED_FIELDS = 10;
const [NO_DISCOUNT, PERCENT_OFF, AMOUNT_OFF] = [0, 1, 2];

const isUsualHeld = (held: Case["history"][number], start: string) =>
  fieldCount(held) === 2 && isPlainPlan(held.plan) && isWholeSecond(held.until) && held.until >= start;

const isUsualDiscount = (discount: Discount) =>
  fieldCount(discount) === 1 && Number.isInteger("percent" in discount ? discount.percent : discount.amount);

/** Fields are counted, so that a case with any that the numbers have no place for goes whole into the JSON. */
export function isUsualCase(c: Case): boolean {
  return (
    fieldCount(c) === REQUIRED_FIELDS + (c.discount ? 1 : 0) &&
    fieldCount(c.customer) === 3 &&
    fieldCount(c.period) === 3 &&
    isPlainPlan(c.plan) &&
    isPlainPlan(c.newPlan) &&
    (!c.discount || isUsualDiscount(c.discount)) &&
    isWholeSecond(c.period.start) &&
    isWholeSecond(c.period.end) &&
    isWholeSecond(c.effectiveAt) &&
    c.history.every((held) => isUsualHeld(held, c.period.start))
  );
}

function packPlan(to: Packer, { id, unitAmount, seats }: Plan): void {
  to.word(id);
  to.whole(unitAmount);
  to.whole(seats);
}

const unpackPlan = (from: Unpacker): Plan => ({ id: from.word(), unitAmount: from.whole(), seats: from.whole() });

export function packCase(to: Packer, c: Case): void {
  const start = parseInstant(c.period.start);
  to.id(c.id);
  to.whole(start);
  to.word(c.customer.id);
  to.word(c.customer.currency);
  to.word(c.customer.timeZone);
  to.whole(parseInstant(c.period.end) - start);
  to.word(c.period.interval);
  packPlan(to, c.plan);
  to.whole(c.history.length);
  for (const { plan, until } of c.history) {
    packPlan(to, plan);
    to.whole(parseInstant(until) - start);
  }
  to.whole(parseInstant(c.effectiveAt) - start);
  packPlan(to, c.newPlan);
  to.whole(c.cycleDays);
  to.whole(c.day);
  to.whole(c.currencyDecimals);
  to.whole(!c.discount ? NO_DISCOUNT : "percent" in c.discount ? PERCENT_OFF : AMOUNT_OFF);
  if (c.discount) to.whole("percent" in c.discount ? c.discount.percent : c.discount.amount);
}

export function unpackCase(from: Unpacker): Case {
  const id = from.id();
  const start = from.whole();
  const instant = () => formatInstant(start + from.whole());
  const c: Case = {
    id,
    customer: { id: from.word(), currency: from.word(), timeZone: from.word() },
    period: { start: formatInstant(start), end: instant(), interval: from.word() as Interval },
    plan: unpackPlan(from),
    history: from.list(from.whole(), () => ({ plan: unpackPlan(from), until: instant() })),
    effectiveAt: instant(),
    newPlan: unpackPlan(from),
    cycleDays: from.whole(),
    day: from.whole(),
    currencyDecimals: from.whole(),
  };
  const discount = from.whole();
  if (discount !== NO_DISCOUNT)
    c.discount = discount === PERCENT_OFF ? { percent: from.whole() } : { amount: from.whole() };
  return c;
}
