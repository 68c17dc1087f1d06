import { isDeepStrictEqual } from "node:util";
import { type Item, priceOfItem } from "../../cases/life/life.js";
import type { Working } from "../working.js";

export const meterIn = (items: Item[], id: string) => items.find((item) => item.metered && item.id === id);

/** The usage that has not been priced yet. */
export class Meters {
  private readonly used = new Map<string, number>();

  record(item: string, quantity: number): void {
    this.used.set(item, this.usageOf(item) + quantity);
  }

  usageOf(item: string): number {
    return this.used.get(item) ?? 0;
  }

  get isEmpty(): boolean {
    return this.used.size === 0;
  }

  /** Prices all of it. */
  settle(working: Working, items: Item[]): number {
    let total = 0;
    for (const id of this.used.keys()) total += this.close(working, meterIn(items, id) as Item);
    return total;
  }

  /** What a change of items bills for it: now, and with the next renewal. Where the period ends there is no next. */
  atChange(working: Working, items: Item[], newItems: Item[], endsPeriod: boolean): { now: number; next: number } {
    const { policy } = working;
    const billed = { now: 0, next: 0 };
    for (const id of this.used.keys()) {
      const [old, next] = [meterIn(items, id) as Item, meterIn(newItems, id)];
      if (!endsPeriod && isDeepStrictEqual(old, next) && policy.unchangedMeter === "runs-on") continue;
      const rule = policy.usageAtChange;
      if (rule === "dropped") this.used.delete(id);
      else if (rule === "now" || endsPeriod) billed.now += this.close(working, old);
      else if (rule === "next" || !next) billed.next += this.close(working, old);
    }
    return billed;
  }

  private close(working: Working, item: Item): number {
    const quantity = this.usageOf(item.id);
    this.used.delete(item.id);
    return working.note(`Usage of ${quantity} comes to`, priceOfItem(item, quantity));
  }
}
