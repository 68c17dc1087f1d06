import { inspect } from "node:util";

/** Any value, short enough for a message. */
export function show(value: unknown): string {
  const text = inspect(value, { depth: 2, breakLength: Number.POSITIVE_INFINITY, compact: true, maxArrayLength: 5 });
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** How far a user's or an agent's own value may nest. Much deeper, it would overflow the stack wherever it is copied. */
export const DEPTH_MAX = 100;

/** Also true of a cycle. */
export function isTooDeep(value: unknown, levels = DEPTH_MAX): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/** A copy as it would be stored. Throws on a cycle, and on a value that is too deep to be read back. */
export function asJson<Value>(value: Value): Value {
  const text = JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
  const copy = text === undefined ? undefined : JSON.parse(text);
  if (isTooDeep(copy)) throw new RangeError(`It is nested over ${DEPTH_MAX} levels deep.`);
  return copy;
}

/** The same text whatever the order in which fields were written. Finding ids depend on it. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_, inner) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

/** A deep copy of plain data, at a fraction of the cost of `structuredClone`. */
export function copyOf<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyOf(copy[key]);
  return copy;
}

/** Several times as quick as `Object.keys`, since it makes no list. */
export function fieldCount(value: object): number {
  let count = 0;
  for (const _ in value) count++;
  return count;
}

export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
