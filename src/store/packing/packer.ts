import type { Room } from "../../base/json-size.js";
import { DAY_SECONDS } from "../../billing/calendar.js";
import { formatInstant, parseInstant, WHOLE_SECOND_LENGTH } from "../../billing/instant.js";
import { caseId, caseIdBits } from "../../cases/case-id.js";
import { ByteReader, ByteWriter } from "../bytes.js";

/** Each adds to the one before. A chunk is in the first that holds it, so that earlier versions read all that they can. */
export const formats = { ledgers: 1, amounts: 2, lives: 3, talks: 4 };

export const [IN_JSON, IN_NUMBERS] = [0, 1];

/** Of this millennium too, so that it is a positive number. */
export const isWholeSecond = (instant: string) =>
  instant.length === WHOLE_SECOND_LENGTH && instant.charCodeAt(0) === 50;

/** Writes a chunk's numbers, and sets aside its text and whatever the numbers have no place for. */
export class Packer extends ByteWriter {
  format = formats.ledgers;
  readonly words = new Map<string, number>();
  /** As text already, since objects kept until the chunk ends would keep the collector busy. */
  readonly json: string[] = [];
  private lastSeconds = 0;

  needs(format: number): void {
    if (format > this.format) this.format = format;
  }

  word(text: string): void {
    let place = this.words.get(text);
    if (place === undefined) {
      place = this.words.size;
      this.words.set(text, place);
    }
    this.whole(place);
  }

  other(value: unknown): void {
    this.whole(IN_JSON);
    this.json.push(JSON.stringify(value));
  }

  id(id: string): void {
    const bits = caseIdBits(id);
    if (bits === undefined) this.other(id);
    else this.whole(IN_NUMBERS + bits);
  }

  /** Before each life and each answer, so that its bytes can be copied without those before them. */
  startInstants(): void {
    this.lastSeconds = 0;
  }

  /** Most are some whole days after the last, which takes one byte. */
  instant(text: string): void {
    const seconds = parseInstant(text);
    const days = (seconds - this.lastSeconds) / DAY_SECONDS;
    this.whole(days >= 0 && Number.isInteger(days) ? days * 2 : seconds * 2 + 1);
    this.lastSeconds = seconds;
  }
}

export class Unpacker extends ByteReader {
  nextJson = 0;
  private lastSeconds = 0;

  constructor(
    numbers: Buffer,
    readonly words: string[],
    readonly json: unknown[],
    private readonly room: Room | undefined,
  ) {
    super(numbers);
  }

  word(): string {
    return this.words[this.whole()] as string;
  }

  other<T>(): T {
    return this.json[this.nextJson++] as T;
  }

  id(): string {
    const tag = this.whole();
    return tag === IN_JSON ? this.other() : caseId(tag - IN_NUMBERS);
  }

  startInstants(): void {
    this.lastSeconds = 0;
  }

  instant(): string {
    const value = this.whole();
    this.lastSeconds = value % 2 === 0 ? this.lastSeconds + (value / 2) * DAY_SECONDS : (value - 1) / 2;
    return formatInstant(this.lastSeconds);
  }

  list<T>(count: number, read: (from: Unpacker) => T): T[] {
    this.room?.take(count);
    const items: T[] = [];
    while (items.length < count) items.push(read(this));
    return items;
  }
}
