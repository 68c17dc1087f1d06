/** 53 bits of two multiplicative hashes. */
export function fingerprint(text: string): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul((high ^ (high >>> 15)) + text.charCodeAt(at), 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Finds ids that may repeat at eight bytes a row: a set of the ids themselves would not fit a large file in memory. */
export class Repeats {
  private prints = new Float64Array(1024);
  private count = 0;

  add(id: string): void {
    if (this.count === this.prints.length) {
      const grown = new Float64Array(this.count * 2);
      grown.set(this.prints);
      this.prints = grown;
    }
    this.prints[this.count++] = fingerprint(id);
  }

  /** The fingerprints that were added more than once. */
  suspects(): Set<number> {
    const sorted = this.prints.subarray(0, this.count).sort();
    const suspects = new Set<number>();
    for (let at = 1; at < sorted.length && suspects.size < 1000; at++) {
      if (sorted[at] === sorted[at - 1]) suspects.add(sorted[at] as number);
    }
    return suspects;
  }
}
