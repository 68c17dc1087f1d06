import type { Random } from "fast-check";
import type * as z from "zod";
import type { CoreCase, Interval, Lists, Plan } from "../core.js";
import type { Period } from "../draw-period.js";
import type { Edges } from "../edges.js";
import type { OverLives } from "../life/draft.js";
import type { LocalForm } from "../local-form.js";
import type { ConditionDefinition } from "./condition.js";

export type { Lists };

/** A way in which cases vary. `C` is the case, as far as the feature knows it. */
export interface CaseFeature<C = CoreCase> {
  /** What reports call it. */
  label: string;
  /** Otherwise it is varied only on request, since an agent must know its field. */
  onByDefault?: boolean;
  isIn(subject: C): boolean;
  /** The case as an agent sees it that doesn't read the feature. Absent where such an agent can't be recognised so. */
  without?(subject: C): C;
  /** Keeps the generator from the edges that need the feature. */
  whenOff?(edges: Edges): void;
  /** Adds it to a generated case: to each one if it is on by default, and otherwise to a share of them. */
  draw?(
    random: Random,
    draft: C,
    drawn: { edges: Edges; period: Period; intervals: readonly Interval[]; prices?: number[] },
  ): void;
  /** Alters a generated case once every feature has drawn. */
  adjust?(random: Random, draft: C): void;
  /** For shrinking: versions of the case with none of it, or less, simplest first. */
  remove?(source: C, lists: Lists, retime: (source: C, changes: Partial<LocalForm>) => C): C[];
  /** Where it has to stay: ways to give it rounder figures, each tried in turn. */
  simplify?: ((source: C, lists: Lists) => C[])[];
  /** Brings `moved` into line when shrinking has changed the times of `source`, or the plan's price. */
  retime?(moved: C, source: C, times: Record<"from" | "to", LocalForm>): void;
  reprice?(repriced: C): void;
  /** Absent where a life can't have it. */
  overLives?: OverLives;
  isOfLivesAlone?: true;
  /** Stored findings and acceptances refer to these by name, so never rename one. */
  conditions?: Record<string, ConditionDefinition<C>>;
  /** What a report says of it under a case, by label. */
  facts?(subject: C, words: Words): Record<string, string | undefined>;
}

interface Words {
  money(amount: number): string;
  local(instant: string): string;
  plan(plan: Plan): string;
}

/** A column of a CSV file of cases. */
export interface ColumnDefinition {
  kind: "text" | "instant" | "amount" | "number" | "interval" | "boolean" | "keyword" | "json";
  /** Other headers that it goes by. */
  aliases?: string[];
  /** A value that means the same as an empty cell. */
  blank?: unknown;
  /** Of a cell of JSON, for the message that refuses one. */
  example?: string;
}

export type With<Field extends string, Schema> = CoreCase & { [F in Field]?: z.output<Schema> };

/** A feature that adds an optional field to the case. */
export interface FieldFeature<Field extends string, Schema, Column extends string, C = With<Field, Schema>>
  extends CaseFeature<C> {
  field: Field;
  /** Reads the field as a user writes it, and gives its type. */
  schema: Schema;
  /** Each is named by its path in a case. A field whose own column is an instant is put into canonical UTC. */
  columns: Record<Column, ColumnDefinition>;
  /** What is wrong with the field beside the rest of the case, as a sentence that follows its name. */
  problem?(subject: C): string | undefined;
  /** It describes what was billed for the old plan, and says nothing of the new one. */
  ofOldPlan?: boolean;
  /** An agent that ledgerdiff drives, such as Stripe, may then ignore the field. Otherwise it skips such cases. */
  noBearingOnAmounts?: boolean;
  /** Fills in what a user left out of the field. Unless `isDated`, it may move `effectiveAt` later. */
  complete?(subject: C, isDated: boolean): void;
  /** For a field that follows from the rest of the case: its value, and all that the value is made from. */
  derive?(subject: C): z.output<Schema>;
  dependsOn?(subject: C): unknown[];
  /** Brings the other fields of a case that ledgerdiff made into line with the derived one. */
  adjustOthers?(subject: C): void;
}

/** A field is in a case where it is set, and is removed by leaving it out, unless the definition says otherwise. */
export function fieldFeature<Field extends string, Schema extends z.ZodType, Column extends string>(
  field: Field,
  schema: Schema,
  definition: Omit<FieldFeature<Field, Schema, Column>, "field" | "schema" | "isIn">,
): FieldFeature<Field, Schema, Column> {
  type C = With<Field, Schema>;
  const isIn = (subject: C) => subject[field] !== undefined;
  const without = (subject: C) => omit(subject, field);
  return { field, schema, isIn, without, remove: (source) => (isIn(source) ? [without(source)] : []), ...definition };
}

/** While its feature is on, such a field is in every case. See `derive.ts`. */
export const derivedFeature: typeof fieldFeature = (field, schema, definition) =>
  fieldFeature(field, schema, { without: undefined, remove: undefined, ...definition });

export function omit<C>(subject: C, field: keyof C): C {
  const { [field]: _, ...rest } = subject;
  return rest as C;
}

/** Of `values`, which run from the simplest, those that come before the current one. */
export function simplerThan<T>(current: T, values: readonly T[]): T[] {
  const place = values.indexOf(current);
  return place < 0 ? [...values] : values.slice(0, place);
}

/** A feature that only a whole life can have. */
export const lifeFeature = (label: string, overLives: OverLives): CaseFeature => ({
  label,
  isIn: () => false,
  overLives,
  isOfLivesAlone: true,
});
