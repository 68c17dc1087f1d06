import { type Dimension, defaultPolicy, dimensionNames, fineDimensions, type Policy } from "./dimensions.js";

/** A policy that leaves some dimensions open, and so stands for every way of settling them. */
export type Family = { [D in Dimension]?: Policy[D] | undefined };

/** Leaves every dimension open. Copies of it share one shape, which keeps reading them fast. */
export const anyPolicy: Family = { ...Object.fromEntries(dimensionNames.map((name) => [name, undefined])) };

class FamilyReader {
  /** An open dimension that was read, a fine one only if all were. Its default stood in. */
  missing: Dimension | undefined = undefined;

  constructor(readonly family: Family) {}
}

for (const name of dimensionNames) {
  const isFine = fineDimensions.has(name);
  Object.defineProperty(FamilyReader.prototype, name, {
    get(this: FamilyReader) {
      const value = this.family[name];
      if (value !== undefined) return value;
      if (this.missing === undefined || (!isFine && fineDimensions.has(this.missing))) this.missing = name;
      return defaultPolicy[name];
    },
  });
}

/**
 * A family as a policy that notes what the model reads of it. The model reads a dimension only where it matters, which
 * is how fitting learns what a case depends on without knowing the model.
 */
export function readerOf(family: Family): Policy & FamilyReader {
  return new FamilyReader(family) as Policy & FamilyReader;
}
