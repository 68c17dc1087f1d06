import { Random } from "fast-check";

/** Scrambles 32 bits, one to one. */
export function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
  return second ^ (second >>> 15);
}

/** Counts rather than iterates, so that the numbers of case i are reached without drawing those of the cases before. */
class Counter {
  constructor(
    private readonly key: number,
    private count: number,
  ) {}

  next(): number {
    this.count = (this.count + 0x9e3779b9) | 0;
    return mix(this.count ^ this.key);
  }

  jump(): void {
    this.count = this.next();
  }

  clone(): Counter {
    return new Counter(this.key, this.count);
  }

  getState(): number[] {
    return [this.key, this.count];
  }
}

/** A case takes some forty numbers, and the general way of drawing them would be a third of its cost. */
class QuickRandom extends Random {
  constructor(private readonly counter: Counter) {
    super(counter);
    counter.jump();
  }

  override nextInt(min = -(2 ** 31), max = 2 ** 31 - 1): number {
    return min + Math.floor((this.counter.next() >>> 0) * 2 ** -32 * (max - min + 1));
  }

  override nextBoolean(): boolean {
    return this.counter.next() < 0;
  }
}

export function seedKey(seed: number): number {
  return mix(mix(Math.floor(seed / 2 ** 32) + 1) ^ seed);
}

/** Numbers that depend on these arguments alone. Each `stream` is independent of the others. */
export function randomAt(seed: number, index: number, stream = 0): Random {
  const key = mix(seedKey(seed) + stream);
  return new QuickRandom(new Counter(mix(key ^ index), mix(index + key)));
}

export function pick<T>(random: Random, values: readonly T[]): T {
  return values[random.nextInt(0, values.length - 1)] as T;
}

/** A list to `pick` from, in which each name appears as often as its weight. */
export function weighted<Name extends string>(weights: Record<Name, number>): Name[] {
  return (Object.keys(weights) as Name[]).flatMap((name) => Array<Name>(weights[name]).fill(name));
}
