import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Room } from "../base/json-size.js";
import { fieldCount } from "../base/values.js";
import type { Entry } from "../billing/entry.js";
import { formatInstant, parseInstant, WHOLE_SECOND_LENGTH } from "../billing/instant.js";
import { isWholeAmount } from "../billing/ledger.js";
import type { Stated } from "../billing/stated.js";
import { type Case, type Discount, type Interval, isPlainPlan, type Plan } from "../cases/case.js";
import { caseId, caseIdBits } from "../cases/case-id.js";
import type { Observation, Recorded } from "../world/observation.js";
import { ByteReader, ByteWriter, endOfWhole } from "./bytes.js";

/*
 * A chunk is a format byte, the length of its numbers, the numbers, and deflated JSON. The numbers hold the usual case
 * and the usual ledger, at a tenth of the size and cost of JSON. Text, and anything unusual, is in the JSON.
 */
const FORMAT = 1;
/** Format 1 and the tags of amounts. A chunk with none stays in format 1, which earlier versions read. */
const FORMAT_WITH_AMOUNTS = 2;
/** An answer's tag counts its entries, up to these. */
const [LINES, NET_CHARGED, NET_OWED] = [2 ** 20, 2 ** 20 + 1, 2 ** 20 + 2];
const HEADER_BYTES = 5;
/** How many of a case's own fields the numbers always hold. */
const REQUIRED_FIELDS = 10;
const JSON_BYTES_MAX = 256 * 2 ** 20;
const [IN_JSON, IN_NUMBERS] = [0, 1];
const [NO_DISCOUNT, PERCENT_OFF, AMOUNT_OFF] = [0, 1, 2];

/** Of this millennium too, so that it is a positive number. */
const isWholeSecond = (instant: string) => instant.length === WHOLE_SECOND_LENGTH && instant.charCodeAt(0) === 50;

const isUsualHeld = (held: Case["history"][number], start: string) =>
  fieldCount(held) === 2 && isPlainPlan(held.plan) && isWholeSecond(held.until) && held.until >= start;

const isUsualDiscount = (discount: Discount) =>
  fieldCount(discount) === 1 && Number.isInteger("percent" in discount ? discount.percent : discount.amount);

/** Fields are counted, so that a case with any that the numbers have no place for goes whole into the JSON. */
function isUsualCase(c: Case): boolean {
  return (
    fieldCount(c) === REQUIRED_FIELDS + (c.discount ? 1 : 0) &&
    fieldCount(c.customer) === 3 &&
    fieldCount(c.period) === 3 &&
    isPlainPlan(c.plan) &&
    isPlainPlan(c.newPlan) &&
    (!c.discount || isUsualDiscount(c.discount)) &&
    isWholeSecond(c.period.start) &&
    isWholeSecond(c.period.end) &&
    isWholeSecond(c.effectiveAt) &&
    c.history.every((held) => isUsualHeld(held, c.period.start))
  );
}

const isUsualEntry = (entry: Entry) =>
  fieldCount(entry) === 3 && isWholeAmount(entry.debit as number) && isWholeAmount(entry.credit as number);

const isUsualStated = (stated: Stated) =>
  "net" in stated
    ? Number.isSafeInteger(stated.net)
    : isWholeAmount(stated.credit as number) && isWholeAmount(stated.charge as number);

class Packer extends ByteWriter {
  format = FORMAT;
  readonly words = new Map<string, number>();
  /** As text already, since objects kept until the chunk ends would keep the collector busy. */
  readonly json: string[] = [];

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
    this.whole(bits === undefined ? IN_JSON : IN_NUMBERS + bits);
    if (bits === undefined) this.json.push(JSON.stringify(id));
  }

  plan({ id, unitAmount, seats }: Plan): void {
    this.word(id);
    this.whole(unitAmount);
    this.whole(seats);
  }

  case(c: Case): void {
    const start = parseInstant(c.period.start);
    this.whole(IN_NUMBERS);
    this.id(c.id);
    this.whole(start);
    this.word(c.customer.id);
    this.word(c.customer.currency);
    this.word(c.customer.timeZone);
    this.whole(parseInstant(c.period.end) - start);
    this.word(c.period.interval);
    this.plan(c.plan);
    this.whole(c.history.length);
    for (const { plan, until } of c.history) {
      this.plan(plan);
      this.whole(parseInstant(until) - start);
    }
    this.whole(parseInstant(c.effectiveAt) - start);
    this.plan(c.newPlan);
    this.whole(c.cycleDays);
    this.whole(c.day);
    this.whole(c.currencyDecimals);
    this.whole(!c.discount ? NO_DISCOUNT : "percent" in c.discount ? PERCENT_OFF : AMOUNT_OFF);
    if (c.discount) this.whole("percent" in c.discount ? c.discount.percent : c.discount.amount);
  }

  recorded({ case: subject, schedule, observations }: Recorded): void {
    if (!schedule && isUsualCase(subject)) this.case(subject);
    else this.other({ case: subject, schedule });
    this.whole(observations.length);
    for (const trials of observations) this.trials(trials);
  }

  trials(trials: Observation[]): void {
    this.whole(trials.length);
    for (const trial of trials) {
      if (trial.outcome !== "answered") this.other(trial);
      else if (trial.amounts) this.amounts(trial, trial.amounts);
      else if (
        fieldCount(trial) === 2 &&
        IN_NUMBERS + trial.entries.length < LINES &&
        trial.entries.every(isUsualEntry)
      )
        this.entries(trial.entries);
      else this.other(trial);
    }
  }

  amounts(trial: Observation, stated: Stated): void {
    // Even in the JSON they need the new format, or an earlier version would read them as an empty ledger.
    this.format = FORMAT_WITH_AMOUNTS;
    if (fieldCount(trial) !== 3 || !isUsualStated(stated)) {
      this.other(trial);
    } else if ("net" in stated) {
      this.whole((stated.net as number) < 0 ? NET_OWED : NET_CHARGED);
      this.whole(Math.abs(stated.net as number));
    } else {
      this.whole(LINES);
      this.whole(stated.credit as number);
      this.whole(stated.charge as number);
    }
  }

  entries(entries: Entry[]): void {
    this.whole(IN_NUMBERS + entries.length);
    for (const { account, debit, credit } of entries) {
      this.word(account);
      this.whole(debit as number);
      this.whole(credit as number);
    }
  }
}

/** Packs a chunk a few cases at a time, so that none has to be kept until the last is ready. */
export class ChunkWriter {
  protected readonly packer = new Packer();

  constructor(count: number) {
    this.packer.whole(count);
  }

  add(cases: Recorded[]): this {
    for (const recorded of cases) this.packer.recorded(recorded);
    return this;
  }

  finish(): Buffer {
    const { packer } = this;
    const numbers = packer.written();
    const json = `[${JSON.stringify([...packer.words.keys()])},[${packer.json.join()}]]`;
    const header = Buffer.alloc(HEADER_BYTES, packer.format);
    header.writeUInt32LE(numbers.length, 1);
    // A list of words alone is not worth the time that compressing takes.
    return Buffer.concat([header, numbers, deflateRawSync(json, { level: packer.json.length > 0 ? 1 : 0 })]);
  }
}

export const packChunk = (cases: Recorded[]) => new ChunkWriter(cases.length).add(cases).finish();

class Unpacker extends ByteReader {
  nextJson = 0;
  /** Where the last case that was read has its count of agents. */
  agentsAt = 0;

  constructor(
    numbers: Buffer,
    readonly words: string[],
    readonly json: unknown[],
    private readonly room: Room | undefined,
  ) {
    super(numbers);
  }

  word = () => this.words[this.whole()] as string;
  other = <T>() => this.json[this.nextJson++] as T;
  plan = (): Plan => ({ id: this.word(), unitAmount: this.whole(), seats: this.whole() });
  entry = (): Entry => ({ account: this.word(), debit: this.whole(), credit: this.whole() });

  list<T>(count: number, read: () => T): T[] {
    this.room?.take(count);
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  case(): Case {
    const idTag = this.whole();
    const start = this.whole();
    const instant = () => formatInstant(start + this.whole());
    const c: Case = {
      id: idTag === IN_JSON ? this.other() : caseId(idTag - IN_NUMBERS),
      customer: { id: this.word(), currency: this.word(), timeZone: this.word() },
      period: { start: formatInstant(start), end: instant(), interval: this.word() as Interval },
      plan: this.plan(),
      history: this.list(this.whole(), () => ({ plan: this.plan(), until: instant() })),
      effectiveAt: instant(),
      newPlan: this.plan(),
      cycleDays: this.whole(),
      day: this.whole(),
      currencyDecimals: this.whole(),
    };
    const discount = this.whole();
    if (discount !== NO_DISCOUNT)
      c.discount = discount === PERCENT_OFF ? { percent: this.whole() } : { amount: this.whole() };
    return c;
  }

  observation = (): Observation => {
    const tag = this.whole();
    if (tag === IN_JSON) return this.other();
    if (tag < LINES || tag > NET_OWED) return { outcome: "answered", entries: this.list(tag - IN_NUMBERS, this.entry) };
    const first = this.whole();
    const amounts =
      tag === LINES ? { credit: first, charge: this.whole() } : { net: tag === NET_OWED ? 0 - first : first };
    return { outcome: "answered", entries: [], amounts };
  };
  trials = () => this.list(this.whole(), this.observation);

  byAgent(): Observation[][] {
    this.agentsAt = this.offset;
    return this.list(this.whole(), this.trials);
  }

  recorded = (): Recorded => {
    if (this.whole() === IN_JSON) return { ...this.other<Recorded>(), observations: this.byAgent() };
    return { case: this.case(), schedule: undefined, observations: this.byAgent() };
  };
}

function unpackerOf(data: Buffer, room?: Room): Unpacker {
  if (data[0] !== FORMAT && data[0] !== FORMAT_WITH_AMOUNTS)
    throw new RangeError(`The chunk is in format ${data[0]}, which this version can't read.`);
  const end = HEADER_BYTES + data.readUInt32LE(1);
  const inflated = inflateRawSync(data.subarray(end), { maxOutputLength: JSON_BYTES_MAX });
  room?.takeJson(inflated);
  const [words, json] = JSON.parse(inflated.toString());
  return new Unpacker(data.subarray(HEADER_BYTES, end), words, json, room);
}

/** Throws on data that is cut short, or would inflate past 256 MB. A chunk from outside must also fit in `room`. */
export function unpackChunk(data: Buffer, room?: Room): Recorded[] {
  const unpacker = unpackerOf(data, room);
  return unpacker.list(unpacker.whole(), unpacker.recorded);
}

/** Adds one more agent's answers to a chunk, and copies what it had rather than pack it again. */
export class ChunkExtender extends ChunkWriter {
  private readonly unpacker: Unpacker;
  private readonly taken: { start: number; agentsAt: number; end: number; jsonEnd: number }[] = [];
  private jsonCopied = 0;

  constructor(data: Buffer) {
    const unpacker = unpackerOf(data);
    super(unpacker.whole());
    this.unpacker = unpacker;
    this.packer.format = data[0] as number;
    for (const [place, word] of unpacker.words.entries()) this.packer.words.set(word, place);
  }

  take(count: number): Recorded[] {
    const { unpacker } = this;
    return unpacker.list(count, () => {
      const start = unpacker.offset;
      const recorded = unpacker.recorded();
      this.taken.push({ start, agentsAt: unpacker.agentsAt, end: unpacker.offset, jsonEnd: unpacker.nextJson });
      return recorded;
    });
  }

  /** Those that were last taken, each with the new agent's trials at the end of its observations. */
  override add(cases: Recorded[]): this {
    const { packer, unpacker } = this;
    let place = 0;
    for (const { start, agentsAt, end, jsonEnd } of this.taken.splice(0)) {
      const { observations } = cases[place++] as Recorded;
      packer.copy(unpacker.bytes, start, agentsAt);
      packer.whole(observations.length);
      packer.copy(unpacker.bytes, endOfWhole(unpacker.bytes, agentsAt), end);
      while (this.jsonCopied < jsonEnd) packer.json.push(JSON.stringify(unpacker.json[this.jsonCopied++]));
      packer.trials(observations.at(-1) as Observation[]);
    }
    return this;
  }
}
