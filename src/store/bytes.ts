/** Writes whole numbers in as few bytes as they need, seven bits to a byte. */
export class ByteWriter {
  private bytes = Buffer.allocUnsafe(1 << 12);
  private length = 0;

  /** Any safe integer from 0. */
  whole(value: number): void {
    if (this.length + 8 > this.bytes.length) this.grow();
    let rest = value;
    // Bit operations are far quicker, but only reach 31 bits.
    for (; rest > 0x7fffffff; rest = Math.floor(rest / 128)) this.bytes[this.length++] = (rest & 127) | 128;
    for (; rest > 127; rest >>= 7) this.bytes[this.length++] = (rest & 127) | 128;
    this.bytes[this.length++] = rest;
  }

  /** For a few bytes, a loop is quicker than `Buffer.copy`. */
  copy(source: Buffer, start: number, end: number): void {
    while (this.length + end - start > this.bytes.length) this.grow();
    for (let at = start; at < end; at++) this.bytes[this.length++] = source[at] as number;
  }

  private grow(): void {
    this.bytes = Buffer.concat([this.bytes], this.bytes.length * 2);
  }

  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}

export class ByteReader {
  offset = 0;

  constructor(readonly bytes: Buffer) {}

  whole(): number {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) throw new RangeError("The chunk ends in the middle of a case.");
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  }
}

/** The offset after the number that starts at this one. */
export function endOfWhole(bytes: Buffer, start: number): number {
  let at = start;
  while ((bytes[at] as number) > 127) at++;
  return at + 1;
}
