import { InvalidArgumentError } from "commander";

/** Parses an option's value, written with or without separators: 100000, 100,000 or 100_000. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text) ? Number(text.replace(/[,_]/g, "")) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max.toLocaleString("en-US")}.`);
  };
}

export const portNumber = wholeNumber(0, 65_535);

export const isHttpAddress = (text: string) => /^https?:/i.test(text) && URL.canParse(text);

export function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above zero.");
}

/** Parses a repeatable NAME=VALUE option. */
export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}
