import { isDeepStrictEqual } from "node:util";
import type { Coupon, Item, Step } from "ledgerdiff";
import { type Interval, renewalAt, secondsOf } from "./clock.js";
import { costOf, isMetered, prorate, rateOf } from "./prices.js";

type Subscribe = Extract<Step, { operation: "subscribe" }>;
type Change = Extract<Step, { operation: "change" }>;

export class Subscription {
  readonly invoices: { at: Date; credit: bigint; charge: bigint }[] = [];

  private now: number;
  private items: readonly Item[];
  private interval: Interval;
  private status: "active" | "paused" | "ended" = "active";
  /** The period numbered 0 is the trial, which may have no length. The first paid one begins at the anchor. */
  private period: { anchor: number; number: number; start: number; end: number };
  /** What the rest of this period was billed at, and so what it is credited at. */
  private paidRate = 0n;
  private coupon?: { terms: Coupon; periodsUsed: Set<object> };
  private pendingChange?: Change;
  private isCancelling = false;
  private readonly unbilledUsage = new Map<Item, number>();

  constructor(
    step: Subscribe,
    private readonly timeZone: string,
  ) {
    this.now = secondsOf(step.at);
    this.items = step.items;
    this.interval = step.interval;
    if (step.discount) this.coupon = { terms: step.discount, periodsUsed: new Set() };
    const anchor = secondsOf(step.trialEndsAt ?? step.at);
    this.period = { anchor, number: 0, start: this.now, end: anchor };
  }

  /** The calendar runs on through a pause, so that resuming keeps the billing day. */
  advanceTo(instant: number): void {
    while (this.status !== "ended" && this.period.end <= instant) {
      this.now = this.period.end;
      this.renew();
    }
    this.now = instant;
  }

  /** False when the step is turned down. */
  accept(step: Step): boolean {
    if (this.status === "ended") return false;
    switch (step.operation) {
      case "change":
        this.isCancelling = false;
        this.pendingChange = step.when === "period-end" ? step : undefined;
        if (!this.pendingChange) this.changeNow(step);
        return true;
      case "cancel":
        if (step.when === "period-end") this.isCancelling = true;
        else this.stop("ended");
        return true;
      case "reactivate":
        if (!this.isCancelling) return false;
        this.isCancelling = false;
        return true;
      case "pause":
        if (this.status === "paused") return false;
        this.stop("paused");
        return true;
      case "resume":
        if (this.status !== "paused") return false;
        this.status = "active";
        this.chargeRest();
        return true;
      case "usage":
        return this.record(step.item, step.quantity);
      default:
        return false;
    }
  }

  private get isInTrial(): boolean {
    return this.period.number === 0;
  }

  private renew(): void {
    this.billUsage();
    if (this.isCancelling) {
      this.status = "ended";
      return;
    }
    const { interval } = this;
    if (this.pendingChange) this.adopt(this.pendingChange);
    this.pendingChange = undefined;
    if (this.interval === interval) this.openPeriod(this.period.anchor, this.period.number + 1);
    else this.openPeriod(this.now, 1);
    this.chargeRest();
  }

  private changeNow(change: Change): void {
    const restarts = !this.isInTrial && (change.interval ?? this.interval) !== this.interval;
    this.adopt(change);
    this.billUsage(restarts ? [] : this.items);
    this.creditRest();
    if (restarts) this.openPeriod(this.now, 1);
    this.chargeRest();
  }

  private adopt({ items, interval, discount }: Change): void {
    // An item that stays as it is keeps its identity, and with that its meter.
    this.items = items.map((item) => this.items.find((held) => isDeepStrictEqual(held, item)) ?? item);
    this.interval = interval ?? this.interval;
    if (discount) this.coupon = { terms: discount, periodsUsed: new Set() };
  }

  private stop(status: "paused" | "ended"): void {
    this.billUsage();
    this.creditRest();
    this.status = status;
  }

  private openPeriod(anchor: number, number: number): void {
    this.period = { anchor, number, start: this.now, end: renewalAt(anchor, this.interval, number, this.timeZone) };
  }

  private creditRest(): void {
    this.post(this.restAt(this.paidRate), 0n);
    this.paidRate = 0n;
  }

  private chargeRest(): void {
    this.paidRate = this.isInTrial || this.status === "paused" ? 0n : rateOf(this.items, this.redeemCoupon());
    this.post(0n, this.restAt(this.paidRate));
  }

  private restAt(rate: bigint): bigint {
    return prorate(rate, this.period.end - this.now, this.period.end - this.period.start);
  }

  private redeemCoupon(): Coupon | undefined {
    if (!this.coupon) return undefined;
    const { terms, periodsUsed } = this.coupon;
    return periodsUsed.add(this.period).size <= (terms.periods ?? Infinity) ? terms : undefined;
  }

  private record(id: string, quantity: number): boolean {
    const item = this.items.find((held) => held.id === id && isMetered(held));
    if (!item || this.status === "paused") return false;
    if (!this.isInTrial) this.unbilledUsage.set(item, (this.unbilledUsage.get(item) ?? 0) + quantity);
    return true;
  }

  private billUsage(runningOn: readonly Item[] = []): void {
    for (const [item, quantity] of this.unbilledUsage) {
      if (runningOn.includes(item)) continue;
      this.post(0n, costOf(item, quantity));
      this.unbilledUsage.delete(item);
    }
  }

  private post(credit: bigint, charge: bigint): void {
    if (credit > 0n || charge > 0n) this.invoices.push({ at: new Date(this.now * 1000), credit, charge });
  }
}
