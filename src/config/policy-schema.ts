import * as z from "zod";
import { type OperationRole, roles } from "../cases/request.js";
import {
  type Dimension,
  dimensionNames,
  dimensions,
  isOfLives,
  type Policy,
  type Ruled,
  valuesOf,
} from "../policy/dimensions.js";
import { type PresetName, presetNames, presets } from "../policy/presets.js";
import { forEachRole, ONE_ANSWER } from "../rulings/ruling.js";

type Written<Value> = Value | (Value extends `${infer Digits extends number}` ? Digits : never);
type ByRole<T> = Partial<Record<OperationRole, T>>;
type RolePolicy = { preset?: PresetName } & { [D in Dimension]?: Written<Policy[D]> };

/** Rulings as a configuration states them. */
export type PolicyInput =
  | PresetName
  | ({ preset?: PresetName } & {
      [D in Dimension]?: Written<Policy[D]> | ByRole<Written<Policy[D]>>;
    } & ByRole<RolePolicy>);

function valueSchema(dimension: Dimension) {
  const values: string[] = valuesOf[dimension];
  const numbers = values.filter((value) => /^\d+$/.test(value)).map(Number);
  return numbers.length > 0 ? z.union([z.enum(values), z.literal(numbers)]) : z.enum(values);
}

const preset = z.enum(presetNames).describe("Rules on what this vendor's own sources state, and on nothing else.");
const values = dimensionNames.map((name) => [name, valueSchema(name)] as const);
const rolePolicy = z.strictObject({ preset, ...Object.fromEntries(values) }).partial();
const valuesByRole = values.map(([name, value]) => [
  name,
  z.union([value, forEachRole(value)]).describe(dimensions[name].question),
]);

function refuseLivesByRole(written: object, context: z.RefinementCtx): void {
  const policy = written as Exclude<PolicyInput, string>;
  for (const name of dimensionNames.filter(isOfLives)) {
    const paths = roles.flatMap((role) => (policy[role]?.[name] === undefined ? [] : [[role, name]]));
    for (const path of typeof policy[name] === "object" ? [[name]] : paths)
      context.addIssue({ code: "custom", path, message: `${ONE_ANSWER} Write "${name}": VALUE directly in "policy".` });
  }
}

export const policySchema = z.union([
  preset,
  z
    .strictObject({ preset, ...Object.fromEntries(valuesByRole), ...forEachRole(rolePolicy).shape })
    .partial()
    .superRefine(refuseLivesByRole),
]) as z.ZodType<PolicyInput, PolicyInput>;

function policyFor(role: OperationRole, input: PolicyInput): Partial<Policy> {
  if (typeof input === "string") return presets[input].confirmed[role];
  const stated = dimensionNames.flatMap((name) => {
    const written = input[name];
    const value = typeof written === "object" ? written[role] : written;
    return value === undefined ? [] : [[name, String(value)]];
  });
  return {
    ...(input.preset && policyFor(role, input.preset)),
    ...Object.fromEntries(stated),
    ...(input[role] && policyFor(role, input[role])),
  };
}

/** Later statements override earlier ones, a dimension at a time. */
export function resolvePolicy(...statements: (PolicyInput | undefined)[]): Ruled {
  const merged = (role: OperationRole) => Object.assign({}, ...statements.map((input) => policyFor(role, input ?? {})));
  return Object.fromEntries(roles.map((role) => [role, merged(role)])) as Ruled;
}
