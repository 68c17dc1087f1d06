const DAY_MS = 86_400_000;
const MONTHS_IN = { month: 1, quarter: 3, "half-year": 6, year: 12 };

export type Interval = "week" | keyof typeof MONTHS_IN;

export interface Period {
  endMs: number;
  /** Dates are days since 1970 on the customer's calendar. */
  startDate: number;
  endDate: number;
  /** Handed on from period to period, because a renewal that the clocks skipped must not move the later ones. */
  timeOfDayMs: number;
  isTrial?: boolean;
}

const clocks: Record<string, Intl.DateTimeFormat> = {};

export class Calendar {
  private readonly clock: Intl.DateTimeFormat;

  constructor(timeZone: string) {
    // Sweden writes dates as ISO 8601 does.
    clocks[timeZone] ??= new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
    this.clock = clocks[timeZone];
  }

  dateOf(atMs: number): number {
    return Math.floor(this.read(atMs) / DAY_MS);
  }

  trial(startMs: number, endMs: number): Period {
    const [startDate, endDate] = [this.dateOf(startMs), this.dateOf(endMs)];
    return { endMs, startDate, endDate, timeOfDayMs: this.read(endMs) % DAY_MS, isTrial: true };
  }

  periodFrom(startMs: number, interval: Interval): Period {
    return this.periodAfter({ endDate: this.dateOf(startMs), timeOfDayMs: this.read(startMs) % DAY_MS }, interval);
  }

  periodAfter(last: Pick<Period, "endDate" | "timeOfDayMs">, interval: Interval): Period {
    const { endDate: startDate, timeOfDayMs } = last;
    const endDate = interval === "week" ? startDate + 7 : monthsAfter(startDate, MONTHS_IN[interval]);
    return { endMs: this.whenShowing(endDate * DAY_MS + timeOfDayMs), startDate, endDate, timeOfDayMs };
  }

  /** What the customer's clock shows, as if that were a time in UTC. */
  private read(atMs: number): number {
    return Date.parse(`${this.clock.format(atMs).replace(" ", "T")}Z`);
  }

  /** Yesterday's offset holds unless only tomorrow's fits, which settles times that are repeated or skipped. */
  private whenShowing(shownMs: number): number {
    const byOffsetAt = (nearMs: number) => shownMs + nearMs - this.read(nearMs);
    const [old, fresh] = [byOffsetAt(shownMs - DAY_MS), byOffsetAt(shownMs + DAY_MS)];
    return old !== fresh && this.read(old) !== shownMs && this.read(fresh) === shownMs ? fresh : old;
  }
}

function monthsAfter(date: number, months: number): number {
  const from = new Date(date * DAY_MS);
  const [year, month] = [from.getUTCFullYear(), from.getUTCMonth() + months];
  return Math.min(Date.UTC(year, month, from.getUTCDate()), Date.UTC(year, month + 1, 0)) / DAY_MS;
}
