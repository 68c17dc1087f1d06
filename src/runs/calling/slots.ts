/** A bound on calls in flight. Those who wait are served in order, so a large batch is never starved by small ones. */
export class Slots {
  private taken = 0;
  private readonly waiting: { count: number; admit: () => void }[] = [];

  constructor(readonly size: number) {}

  take(count: number): Promise<void> {
    return new Promise((admit) => {
      this.waiting.push({ count, admit });
      this.release(0);
    });
  }

  release(count: number): void {
    this.taken -= count;
    for (let next = this.waiting[0]; next && this.taken + next.count <= this.size; next = this.waiting[0]) {
      this.taken += next.count;
      this.waiting.shift();
      next.admit();
    }
  }
}
