import {
  type Dimension,
  type DimensionDefinition,
  dimensionNames,
  dimensions,
  isUnusual,
  valuesOf,
} from "./dimensions.js";
import type { Family } from "./family.js";

export type Evaluate = (policy: Family) => { value: number; missing: Dimension | undefined };

export interface Branch {
  policy: Family;
  value: number;
}

const usualValues = Object.fromEntries(
  dimensionNames.map((name) => {
    const { easilyMissed }: DimensionDefinition = dimensions[name];
    return [name, valuesOf[name].filter((value) => !isUnusual(name, value) || easilyMissed?.includes(value))];
  }),
) as Record<Dimension, string[]>;

/**
 * Evaluates a policy over every value of each open dimension that the model asks for. Where all values come out the
 * same the dimension stays open, so a number means that the whole family of policies gives it.
 */
export function expand(policy: Family, evaluate: Evaluate, withUnusual: boolean): number | Branch[] {
  const { value, missing } = evaluate(policy);
  if (missing === undefined) return value;
  const values: string[] = withUnusual ? valuesOf[missing] : usualValues[missing];
  const trial = policy as Record<Dimension, string | undefined>;
  const results = values.map((option) => {
    trial[missing] = option;
    return expand(policy, evaluate, withUnusual);
  });
  trial[missing] = undefined;
  const [first] = results;
  const triedAll = values.length === valuesOf[missing].length;
  if (triedAll && typeof first === "number" && results.every((result) => result === first)) return first;
  return results.flatMap((result, place) =>
    typeof result === "number" ? { policy: { ...policy, [missing]: values[place] }, value: result } : result,
  );
}
