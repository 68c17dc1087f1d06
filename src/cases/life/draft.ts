import type { Random } from "fast-check";
import { anchoredDay, civilDate } from "../../billing/calendar.js";
import { formatInstant } from "../../billing/instant.js";
import { instantAt, localDay, localTime } from "../../billing/zone.js";
import { type Interval, intervalMonths, type Lists } from "../core.js";
import { pick } from "../random.js";
import type { Coupon, Item, Life, Step, StepOf, When } from "./steps.js";

type Undated<One> = One extends Step ? Omit<One, "at"> : never;
export type Action = Undated<Step>;

/** One thing that a customer may do next. It gives nothing where it makes no sense. */
export type Move = (draft: Draft) => Action | undefined;

/** What a feature of cases is in a whole life. */
export interface OverLives {
  isIn(life: Life): boolean;
  /** Adds it to the subscription with which a life begins. */
  begin?(draft: Draft): void;
  moves?: Record<string, Move>;
  /** Often comes just before another step, and after the last. */
  between?: Move;
  /** Alters a life once all its steps are drawn. */
  adjust?(draft: Draft): void;
  /** For shrinking: the life with none of it first, and then with less or plainer. */
  remove?(life: Life, lists: Lists): Life[];
}

/** When the period at this place begins, for one who bills on the customer's calendar and keeps the billing day. */
export function usualStart(timeZone: string, anchor: number, interval: Interval, place: number): number {
  const first = localDay(timeZone, anchor);
  const { year, month, day } = civilDate(first);
  const months = intervalMonths[interval];
  const start = months === 0 ? first + 7 * place : anchoredDay(year, month + months * place, day);
  return instantAt(timeZone, start, localTime(timeZone, anchor));
}

/** A life while it is being drawn. It keeps a rough idea of where the subscription stands, to aim at its edges. */
export class Draft {
  readonly steps: Step[] = [];
  /** What was last asked for at once, and every list that was held before. */
  items: Item[] = [];
  readonly earlier: Item[][] = [];
  discount: Coupon | undefined = undefined;
  trialEnd: number | undefined = undefined;
  isCancelling = false;
  isPaused = false;
  hasEnded = false;
  pending: Undated<StepOf<"change">> | undefined = undefined;
  /** How many periods must follow the last step for all that was drawn to show. */
  periodsOwed = 1;
  private anchor: number;
  private place = 0;

  constructor(
    readonly random: Random,
    readonly lists: Lists,
    readonly timeZone: string,
    /** What is on sale, cheapest first. */
    readonly plans: Item[],
    public interval: Interval,
    public at: number,
  ) {
    this.anchor = at;
  }

  get plan(): Item {
    return this.items[0] as Item;
  }

  oneIn(count: number): boolean {
    return this.random.nextInt(1, count) === 1;
  }

  /** The start of the current period, or of one so many after it. */
  start(later = 0): number {
    const place = this.place + later;
    return place < 0 ? this.at : usualStart(this.timeZone, this.anchor, this.interval, place);
  }

  /** A change to these items. The field for what isn't given is left out, as it is in the contract. */
  change(items: Item[], when: When | undefined = pick(this.random, ["now", undefined])): Undated<StepOf<"change">> {
    return when ? { operation: "change", items, when } : { operation: "change", items };
  }

  /** The items with another plan, which keeps the seats. */
  withPlan(plan: Item | undefined): Item[] | undefined {
    return plan && [{ ...plan, seats: this.plan.seats }, ...this.items.slice(1)];
  }

  otherPlan(isWanted: (place: number, current: number) => boolean = () => true): Item[] | undefined {
    const current = this.plans.findIndex(({ id }) => id === this.plan.id);
    const others = this.plans.filter((_, place) => place !== current && isWanted(place, current));
    return others.length > 0 ? this.withPlan(pick(this.random, others)) : undefined;
  }

  subscribe(): void {
    const { interval, items, trialEnd, discount } = this;
    const step: StepOf<"subscribe"> = { at: formatInstant(this.at), operation: "subscribe", interval, items };
    if (discount) step.discount = discount;
    if (trialEnd) [step.trialEndsAt, this.anchor, this.place] = [formatInstant(trialEnd), trialEnd, -1];
    this.steps.push(step);
  }

  advanceTo(at: number): void {
    for (let end = this.start(1); end <= at; end = this.start(1)) {
      this.place++;
      this.hasEnded ||= this.isCancelling;
      if (this.pending) this.adopt(this.pending, end);
    }
    this.at = at;
  }

  add(action: Action): void {
    this.steps.push({ at: formatInstant(this.at), ...action });
    if (action.operation === "change") {
      if (action.when === "period-end") this.pending = action;
      else this.adopt(action, this.at);
    } else if (action.operation === "cancel" && action.when === "now") this.hasEnded = true;
    else if (action.operation === "cancel" || action.operation === "reactivate")
      this.isCancelling = action.operation === "cancel";
    else if (action.operation !== "usage") this.isPaused = action.operation === "pause";
  }

  private adopt({ items, interval = this.interval }: Undated<StepOf<"change">>, at: number): void {
    this.earlier.push(this.items);
    this.items = items;
    this.pending = undefined;
    if (interval !== this.interval && this.place >= 0) [this.anchor, this.place] = [at, 0];
    this.interval = interval;
  }
}
