import { isRecord } from "../../base/values.js";

/** A copy of some JSON Schemas in which each list of types is its first, and `nullable` if it allowed null. */
export function withSingleTypes(schemas: unknown): unknown {
  if (Array.isArray(schemas)) return schemas.map(withSingleTypes);
  if (!isRecord(schemas)) return schemas;
  const copy = Object.fromEntries(Object.entries(schemas).map(([name, value]) => [name, withSingleTypes(value)]));
  const { type } = copy;
  if (!Array.isArray(type)) return copy;
  return { ...copy, type: type.find((one) => one !== "null"), ...(type.includes("null") && { nullable: true }) };
}
