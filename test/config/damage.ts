import fc from "fast-check";
import { expect } from "vitest";
import { UsageError } from "../../src/base/usage-error.js";

/** The result, or undefined after a clear refusal. Any other error fails the test. */
export async function resultOrRefusal(read) {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    expect(error.message).not.toMatch(/\[object |Invalid \w+|is undefined/);
    expect(error.message.length).toBeLessThan(6000);
    return undefined;
  }
}

const pathsOf = (value, path = []) => [
  path,
  ...(value instanceof Object ? Object.keys(value).flatMap((key) => pathsOf(value[key], [...path, key])) : []),
];
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, "", "__proto__", "constructor", -1, 0, 0.5, 2 ** 53, "2026-02-30", "0000-01-01", "a\0b"),
);

/** A sound document with one of its values replaced or removed. */
export const damaged = (sound) =>
  fc.tuple(fc.constantFrom(...pathsOf(sound)), oddValue).map(([path, value]) => {
    const holder = { root: structuredClone(sound) };
    const keys = ["root", ...path];
    keys.slice(0, -1).reduce((inner, key) => inner[key], holder)[keys.at(-1)] = value;
    return JSON.parse(JSON.stringify(holder)).root ?? null;
  });
