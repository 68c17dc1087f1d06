import { isDeepStrictEqual as same } from "node:util";
import { DAY_MS } from "../correct-agent.mjs";
import { feeOf, intervalsAfter, MILLION, MONTHS, priceOf, rateOf, shareOf } from "./arithmetic.mjs";

const seated = (items) => items.filter((item) => !item.metered).sort((a, b) => a.id.localeCompare(b.id));
const withoutSeats = (items) => seated(items).map(({ seats, ...item }) => item);

/** Bills by the second, with all items as one price. It is correct but for the lines behind `this.has(…)`. */
export class Subscription {
  invoices = [];
  /** By item id: what has been used and not yet billed. */
  usage = new Map();
  /** The rate at which the rest of the period is paid for. */
  paid = 0n;
  /** What waits for the end of the period: `change`, `cancelledAt`, `pause`. */
  pending = {};
  isPaused = false;
  hasEnded = false;
  /** Only faults read these. */
  past = { resumes: 0, repriced: new Set(), stillBilled: [] };

  constructor(step, timeZone, rules, fault) {
    Object.assign(this, { timeZone, rules, fault, items: step.items, interval: step.interval });
    this.now = Date.parse(step.at);
    this.coupon = step.discount && { ...step.discount, usedIn: new Set() };
    this.anchor = Date.parse(step.trialEndsAt ?? step.at);
    this.count = 0;
    this.past.trialMs = this.anchor - this.now;
    // Without a trial this period has no length, and the opening invoice is its renewal.
    this.period = { start: this.now, end: this.anchor, isTrial: true };
  }

  has(fault) {
    return this.fault === fault;
  }

  runTo(instant) {
    while (!this.hasEnded && this.period.end <= instant) {
      this.now = this.period.end;
      this.renew();
    }
    this.now = instant;

    const { cancelledAt } = this.pending;
    if (this.hasEnded || cancelledAt === undefined) return;
    const isNextDay = Math.floor(instant / DAY_MS) > Math.floor(cancelledAt / DAY_MS);
    if (this.has("nightly-job-ends-early") && isNextDay) this.past.isShut = true;
    if (this.has("ends-a-day-early") && instant >= this.period.end - DAY_MS) this.past.isShut = true;
  }

  /** Each operation is the method of its name, which says whether the step was accepted. */
  take(step) {
    if (this.hasEnded || this.past.isShut || step.operation === "subscribe") return false;
    return step.operation === "usage" ? this.use(step) : this[step.operation](step);
  }

  renew() {
    const { change, cancelledAt, pause } = this.pending;
    this.pending = {};
    if (cancelledAt !== undefined) return this.end();
    this.settleUsage();
    if (pause) this.isPaused = true;
    const { interval } = this;
    if (change) this.adopt(change);
    if (this.interval === interval) this.open(this.anchor, this.count + 1);
    else this.openAtNewInterval();

    const isLonger = MONTHS[this.interval] > MONTHS[interval];
    this.chargeRest({ inFull: isLonger && this.has("deferred-short-period-full-price") });
  }

  change(step) {
    const isCancelling = this.pending.cancelledAt !== undefined;
    const movesInterval = (step.interval ?? this.interval) !== this.interval;
    if (isCancelling && this.rules.pendingCancellation === "refused") return false;
    if (this.has("same-plan-other-interval-refused") && movesInterval) {
      if (step.items[0].id === this.items[0].id) return false;
    }
    if (this.rules.pendingCancellation === "withdrawn" && !this.has("change-leaves-cancellation")) {
      this.pending.cancelledAt = undefined;
    }

    const { timing } = this.rules;
    const byRule = timing === "period-end" || (timing === "upgrades-now" && feeOf(step.items) < feeOf(this.items));
    const waits = step.when ? step.when === "period-end" : byRule;
    this.pending.change = waits ? step : undefined;
    if (!waits) this.changeNow(step, movesInterval);
    return true;
  }

  changeNow(step, movesInterval) {
    const { items: old, period } = this;
    const restarts = !period.isTrial && (movesInterval || this.rules.newPeriod === "always");
    const kept = old.filter((held) => step.items.some((item) => same(item, held)));
    for (const item of old) if (!kept.includes(item)) this.past.repriced.add(item.id);
    this.settleUsage(restarts || this.has("change-refills-allowance") ? [] : kept);
    const dropped = this.addOnsDroppedBy(step);
    this.adopt(step);

    if (period.isTrial && this.has("each-trial-swap-charges")) this.post(0, Number(feeOf(this.items)));
    if (period.isTrial) return;
    const onlySeats = !restarts && !step.discount && same(withoutSeats(old), withoutSeats(step.items));
    const billsDifference = this.rules.seatChange === "difference" && !same(seated(old), seated(step.items));
    if (onlySeats && billsDifference && !this.isPaused) return this.billSeatDifference(old);

    const billsBoth = !restarts && this.has("both-versions-bill-whole-period");
    if (billsBoth) this.paid = 0n;
    if (this.has("change-after-pause-uncredited") && period.wasResumed) this.paid = 0n;
    if (this.has("interval-hop-charges-again") && movesInterval && period.isFromHop) this.paid = 0n;
    if (this.has("dropped-add-on-uncredited") && this.paid > 0n) {
      this.paid -= (this.paid * feeOf(dropped)) / feeOf(old);
    }
    this.creditRest();

    if (restarts && movesInterval) this.openAtNewInterval();
    else if (restarts) this.open(this.now, 1);
    if (movesInterval) this.period.isFromHop = true;
    if (this.has("upgrade-stacks-term") && restarts && feeOf(this.items) > feeOf(old)) this.open(period.end, 1);
    this.chargeRest({ inFull: billsBoth });
  }

  billSeatDifference(old) {
    const coupon = this.redeem();
    const rate = rateOf(feeOf(this.items), coupon);
    let rise = rate - this.paid;
    if (this.has("fixed-coupon-on-every-delta") && rise > 0n) rise = rateOf(feeOf(this.items) - feeOf(old), coupon);
    if (rise > 0n) this.post(0, this.rest(rise));
    else if (this.rules.settlement !== "none") this.post(this.rest(-rise), 0);
    this.paid = rate;
  }

  cancel({ when }) {
    const { change } = this.pending;
    if (when === "period-end") {
      this.pending.cancelledAt ??= this.now;
      return true;
    }
    this.creditRest();
    this.end();
    if (change && this.has("pending-plan-survives-cancel")) {
      [this.hasEnded, this.past.isShut, this.pending] = [false, true, { change }];
    }
    return true;
  }

  reactivate() {
    if (this.pending.cancelledAt === undefined) return false;
    this.pending.cancelledAt = undefined;
    if (this.has("trial-again-after-reactivate") && this.past.trialMs > 0) this.past.isOwedTrial = true;
    return true;
  }

  pause() {
    if (this.isPaused || this.pending.pause) return false;
    if (this.rules.pause === "period-end") {
      this.pending.pause = true;
      return true;
    }
    this.settleUsage();
    this.creditRest();
    this.isPaused = true;
    return true;
  }

  resume() {
    if (this.pending.pause) {
      this.pending.pause = false;
      return true;
    }
    if (!this.isPaused) return false;
    this.isPaused = false;
    this.past.resumes++;
    if (this.rules.resume === "restart" && !this.period.isTrial) this.open(this.now, 1);
    this.period.wasResumed = true;
    this.chargeRest({ withSpentCoupon: this.has("spent-coupon-on-resume") });
    return true;
  }

  use({ item, quantity }) {
    if (this.isPaused || !this.items.some(({ id, metered }) => metered && id === item)) return false;
    this.usage.set(item, (this.usage.get(item) ?? 0) + quantity);
    return true;
  }

  end() {
    if (this.has("arrears-lost-after-change")) for (const id of this.past.repriced) this.usage.delete(id);
    this.settleUsage([], { evenInTrial: this.has("trial-usage-billed") });
    this.hasEnded = true;
  }

  adopt(step) {
    if (this.has("dropped-add-on-still-billed")) this.past.stillBilled.push(...this.addOnsDroppedBy(step));
    this.items = step.items;
    this.interval = step.interval ?? this.interval;
    if (!step.discount || this.has("coupon-with-change-ignored")) return;
    this.coupon = { ...step.discount, usedIn: new Set() };
    if (this.has("coupon-limit-skipped-on-change")) this.coupon.periods = undefined;
  }

  /** Those that go in the same change as the plan, which is the first item. */
  addOnsDroppedBy({ items }) {
    if (same(items[0], this.items[0])) return [];
    return this.items.slice(1).filter((held) => !items.some(({ id }) => id === held.id));
  }

  /** The period that is the `count`th from the anchor. */
  open(anchor, count) {
    if (this.past.isOwedTrial) {
      [this.anchor, this.count, this.past.isOwedTrial] = [this.now + this.past.trialMs, 0, false];
      this.period = { start: this.now, end: this.anchor, isTrial: true };
      return;
    }
    const [start, end] = [count - 1, count].map((n) => intervalsAfter(anchor, this.interval, n, this.timeZone));
    [this.anchor, this.count] = [anchor, count];
    this.period = { start: Math.min(start, this.now), end };
  }

  openAtNewInterval() {
    if (this.rules.intervalChange === "restart") return this.open(this.now, 1);
    let count = 1;
    while (intervalsAfter(this.anchor, this.interval, count, this.timeZone) <= this.now) count++;
    this.open(this.anchor, count);
  }

  redeem() {
    const { coupon } = this;
    return coupon && coupon.usedIn.add(this.period).size <= (coupon.periods ?? Infinity) ? coupon : undefined;
  }

  chargeRest({ inFull = false, withSpentCoupon = false } = {}) {
    this.paid = 0n;
    if (this.isPaused || this.period.isTrial) return;
    const coupon = this.redeem() ?? (withSpentCoupon ? this.coupon : undefined);
    this.paid = rateOf(feeOf([...this.items, ...this.past.stillBilled]), coupon);
    const charge = inFull ? shareOf(this.paid, 1, 1) : this.rest(this.paid);
    this.post(0, charge);
    if (this.has("prorated-fee-prorated-again") && this.now > this.period.start) this.paid = BigInt(charge) * MILLION;
  }

  creditRest() {
    if (this.rules.settlement !== "none") this.post(this.rest(this.paid), 0);
    this.paid = 0n;
  }

  rest(rate) {
    return shareOf(rate, this.period.end - this.now, this.period.end - this.period.start);
  }

  settleUsage(runningOn = [], { evenInTrial = false } = {}) {
    const { coupon } = this;
    const isSpent = coupon?.percent !== undefined && coupon.usedIn.size > coupon.periods;
    const off = isSpent && this.has("coupon-outlives-on-usage") ? coupon : undefined;
    for (const item of this.items) {
      if (!this.usage.has(item.id) || runningOn.includes(item)) continue;
      const charge = shareOf(rateOf(priceOf(item, this.usage.get(item.id)), off), 1, 1);
      if (!this.period.isTrial || evenInTrial) this.post(0, charge);
      this.usage.delete(item.id);
    }
  }

  post(credit, charge) {
    if (this.has("second-pause-stops-billing") && this.past.resumes >= 2) return;
    if (credit > 0 || charge > 0) this.invoices.push({ at: new Date(this.now).toISOString(), credit, charge });
  }
}
