import type { Coupon, Item, Step } from "ledgerdiff";
import type { Calendar, Interval, Period } from "./calendar.js";

/** A stretch in which nothing changes. It lasts until the next one, and the spans of one period share that object. */
export interface Span {
  fromMs: number;
  service: "on" | "paused" | "over";
  period: Period;
  items: readonly Item[];
  interval: Interval;
  discount?: Coupon;
  readings: { item: string; quantity: number }[];
}

type Terms = Pick<Span, "items"> & Partial<Pick<Span, "interval" | "discount">>;

export const isBillable = (span: Span) => span.service === "on" && !span.period.isTrial;

/** What the customer had and when. It knows nothing about money. */
export class Timeline {
  readonly spans: Span[] = [];
  readonly refused: number[] = [];
  private last: Span;
  private atPeriodEnd: { terms?: Terms; ends?: boolean } = {};

  constructor(
    private readonly calendar: Calendar,
    steps: readonly Step[],
    untilMs: number,
  ) {
    const [opening] = steps;
    if (opening?.operation !== "subscribe") throw new Error("The first step of a life must subscribe.");
    const { items, interval, discount, trialEndsAt } = opening;
    const fromMs = Date.parse(opening.at);
    const period = trialEndsAt
      ? calendar.trial(fromMs, Date.parse(trialEndsAt))
      : calendar.periodFrom(fromMs, interval);
    this.last = { fromMs, service: "on", period, items, interval, discount, readings: [] };
    this.spans.push(this.last);

    steps.forEach((step, index) => {
      if (index === 0) return;
      this.extendTo(Date.parse(step.at));
      if (this.allows(step)) this.draw(step, Date.parse(step.at));
      else this.refused.push(index);
    });
    this.extendTo(untilMs);
  }

  private allows(step: Step): boolean {
    const { service, items } = this.last;
    if (service === "over" || step.operation === "subscribe") return false;
    if (step.operation === "reactivate") return this.atPeriodEnd.ends === true;
    if (step.operation === "resume") return service === "paused";
    if (step.operation === "pause") return service === "on";
    if (step.operation !== "usage") return true;
    return service === "on" && items.some((item) => item.id === step.item && "metered" in item && item.metered);
  }

  private draw(step: Step, atMs: number): void {
    if (step.operation === "usage") this.last.readings.push(step);
    else if (step.operation === "pause") this.begin(atMs, { service: "paused" });
    else if (step.operation === "resume") this.begin(atMs, { service: "on" });
    else if (step.operation === "reactivate") this.atPeriodEnd.ends = false;
    else if (step.operation === "cancel" && step.when === "period-end") this.atPeriodEnd.ends = true;
    else if (step.operation === "cancel") this.begin(atMs, { service: "over" });
    else if (step.operation === "change" && step.when === "period-end") this.atPeriodEnd.terms = step;
    else if (step.operation === "change") this.changeAt(atMs, step);
  }

  private changeAt(atMs: number, terms: Terms): void {
    const next = this.takeTerms(terms);
    const { period, interval } = this.last;
    const keepsPeriod = period.isTrial || next.interval === interval;
    this.begin(atMs, { ...next, period: keepsPeriod ? period : this.calendar.periodFrom(atMs, next.interval) });
  }

  private extendTo(atMs: number): void {
    while (this.last.service !== "over" && this.last.period.endMs <= atMs) {
      const { period } = this.last;
      const next = this.takeTerms(this.atPeriodEnd.terms ?? this.last);
      if (this.atPeriodEnd.ends) this.begin(period.endMs, { service: "over" });
      else this.begin(period.endMs, { ...next, period: this.calendar.periodAfter(period, next.interval) });
    }
  }

  /** Whatever terms come into force, those that were waiting are done with. */
  private takeTerms({ items, interval = this.last.interval, discount = this.last.discount }: Terms) {
    this.atPeriodEnd.terms = undefined;
    return { items, interval, discount };
  }

  private begin(fromMs: number, differences: Partial<Span>): void {
    this.last = { ...this.last, ...differences, fromMs, readings: [] };
    this.spans.push(this.last);
  }
}
