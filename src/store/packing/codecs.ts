import { isWholeAmount } from "../../billing/ledger.js";
import { isWholeSecond, type Packer, type Unpacker } from "./packer.js";

/** An object may have 13 fields, whose order is then still a safe integer. */
const DIGITS = 14;

/** How one value goes into the numbers and comes back. */
export interface Codec<Value> {
  fits(value: Value): boolean;
  pack(to: Packer, value: Value): void;
  unpack(from: Unpacker): Value;
}

export const whole: Codec<number> = {
  fits: isWholeAmount,
  pack: (to, value) => to.whole(value),
  unpack: (from) => from.whole(),
};
export const word: Codec<string> = {
  fits: (value) => typeof value === "string",
  pack: (to, value) => to.word(value),
  unpack: (from) => from.word(),
};
export const id: Codec<string> = { fits: word.fits, pack: (to, value) => to.id(value), unpack: (from) => from.id() };
export const instant: Codec<string> = {
  fits: isWholeSecond,
  pack: (to, value) => to.instant(value),
  unpack: (from) => from.instant(),
};
export const flag: Codec<boolean> = {
  fits: (value) => typeof value === "boolean",
  pack: (to, value) => to.whole(Number(value)),
  unpack: (from) => from.whole() === 1,
};
export const bound: Codec<number | null> = {
  fits: (value) => value === null || (value > 0 && isWholeAmount(value)),
  pack: (to, value) => to.whole(value ?? 0),
  unpack: (from) => from.whole() || null,
};

export const listOf = <Value>({ fits, pack, unpack }: Codec<Value>): Codec<Value[]> => ({
  fits: (values) => values.every(fits),
  pack(to, values) {
    to.whole(values.length);
    for (const value of values) pack(to, value);
  },
  unpack: (from) => from.list(from.whole(), unpack),
});

/**
 * An object with any of these fields, which come back in the order that they had: ids follow from a case's JSON. That
 * order is one number, with a digit for each field. The place of a field in `codecs` is its digit, so add to the end.
 */
export function objectOf<Value>(codecs: Record<string, Codec<unknown>>): Codec<Value> {
  const fields = Object.entries(codecs).map(([name, codec], at) => ({ name, digit: at + 1, ...codec }));
  const byName = new Map(fields.map((field) => [field.name, field]));
  type Field = (typeof fields)[number];
  return {
    fits(value) {
      for (const name in value) if (value[name] === undefined || !byName.get(name)?.fits(value[name])) return false;
      return true;
    },
    pack(to, value) {
      let [order, weight] = [0, 1];
      for (const name in value) {
        order += (byName.get(name) as Field).digit * weight;
        weight *= DIGITS;
      }
      to.whole(order);
      for (const name in value) (byName.get(name) as Field).pack(to, value[name]);
    },
    unpack(from) {
      const value: Record<string, unknown> = {};
      for (let order = from.whole(); order > 0; order = Math.floor(order / DIGITS)) {
        const field = fields[(order % DIGITS) - 1];
        if (!field) throw new RangeError("The chunk has a field that this version doesn't know.");
        value[field.name] = field.unpack(from);
      }
      return value as Value;
    },
  };
}
