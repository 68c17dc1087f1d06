import type { TimelineEvent } from "./trace.js";

/** What happened in one pass, a line for each step. */
export class Timeline {
  readonly steps: TimelineEvent[] = [];
  private readonly keyNumbers = new Map<string, number>();
  private lastRetry: string[] = [];

  /** A pass whose timeline would be thrown away keeps none. */
  constructor(readonly isKept: boolean) {}

  add(kind: TimelineEvent["kind"], text: string, failedWith?: number): void {
    if (this.isKept) this.steps.push(failedWith ? { kind, text, failedWith } : { kind, text });
  }

  /** Keys are numbered: that shows a fresh one at a glance, and a random one doesn't change the timeline. */
  keyNumber(key: string): number {
    if (!this.keyNumbers.has(key)) this.keyNumbers.set(key, this.keyNumbers.size + 1);
    return this.keyNumbers.get(key) as number;
  }

  /** Shortens the steps from `start` on, if they only repeat the retry before them. */
  foldRepeat(start: number): void {
    const texts = this.steps.slice(start).map(({ text }) => text);
    const repeats = texts.length === this.lastRetry.length && texts.every((text, at) => text === this.lastRetry[at]);
    this.lastRetry = texts;
    if (repeats)
      this.steps.splice(start, texts.length, { kind: "delivery", text: `${texts[0]}, with the same result` });
  }
}
