import * as z from "zod";
import { quote, suggest } from "../base/suggest.js";
import type { Case } from "../cases/case.js";
import { roles } from "../cases/request.js";
import { WAYS_CASES_MAX } from "../checks/finding.js";
import { type Dimension, dimensionNames, valuesOf } from "../policy/dimensions.js";
import type { Ruling } from "../rulings/ruling.js";
import { faultKinds } from "../world/fault-kinds.js";
import type { FaultSchedule } from "../world/fault-schedule.js";
import { writtenCaseSchema } from "./case-schema.js";
import { finishCase } from "./finish-case.js";
import { canonicalInstant } from "./instants.js";
import type { Problem } from "./parse.js";

/** One whole case. Its derived fields may be left out, and its instants come back in canonical UTC. */
export const caseSchema = writtenCaseSchema
  .omit({ faults: true })
  .extend({ effectiveAt: z.string() })
  .transform((written, context): Case => {
    const problems: Problem[] = [];
    const subject = finishCase(written, problems);
    for (const problem of problems) context.issues.push({ code: "custom", input: written, ...problem });
    return subject ?? z.NEVER;
  });

const amount = z.union([z.number(), z.string()]).default(0);
export const entrySchema = z.looseObject({ account: z.string().min(1), debit: amount, credit: amount });

const fault = z.looseObject({ kind: z.enum(faultKinds) });
const schedule = z.looseObject({ faults: z.array(fault) }) as unknown as z.ZodType<FaultSchedule>;
export const scenarioSchema = z.strictObject({ case: caseSchema, schedule: schedule.optional() });

export const forEachRole = <T extends z.ZodType>(schema: T) =>
  z.strictObject({ cancellation: schema.optional(), proration: schema.optional() });

const text = z.string().min(1).max(10_000);
const instant = z.string().transform((written, context) => {
  const read = canonicalInstant(written, "UTC");
  if (typeof read === "string") return new Date(read).toISOString();
  context.addIssue(`is ${quote(written)}. Write an instant, such as "2026-04-20T09:30:00Z".`);
  return z.NEVER;
});

const common = {
  id: text,
  author: text,
  reason: text,
  at: instant,
  supersedes: z.array(text).default([]),
  comparison: text.optional(),
  findingId: text.optional(),
  example: scenarioSchema.optional(),
  chartVersions: z.record(z.string(), z.string()).optional(),
};

const decision = z
  .strictObject({
    ...common,
    kind: z.literal("decision"),
    dimension: z.enum(dimensionNames as [Dimension]),
    values: forEachRole(z.union([z.string(), z.int().transform(String)])),
  })
  .superRefine(({ dimension, values }, context) => {
    const known: string[] = valuesOf[dimension];
    const refuse = (path: string[], message: string) => context.addIssue({ code: "custom", path, message });
    if (Object.keys(values).length === 0) refuse(["values"], `is empty. Give a value for ${roles.join(" or ")}.`);
    for (const [role, value] of Object.entries(values)) {
      if (value !== undefined && !known.includes(value)) {
        refuse(["values", role], `is ${quote(value)}. ${suggest(value, known)}`);
      }
    }
  });

/** How an unexplained finding is recognised again. */
export const triggerSchema = z.strictObject({
  agent: text.optional(),
  subject: z.string(),
  conditions: z.array(z.strictObject({ name: text, value: z.union([z.string(), z.number()]).optional() })),
});

const waysSchema = z.strictObject({
  seen: z.int().min(1).max(WAYS_CASES_MAX),
  rate: z.number().min(0).max(1),
  in: z.record(z.string(), z.int().min(0).max(WAYS_CASES_MAX)),
});

export const ceilingSchema = z.strictObject({
  rate: z.number().min(0).max(1),
  edgeRate: z.number().min(0).max(1).optional(),
  amount: z.number().min(0).optional(),
  share: z.number().min(0).optional(),
  favours: z.enum(["customer", "business"]).optional(),
  answers: z.record(z.string(), z.string()).optional(),
  errors: z.array(z.string()).optional(),
  ways: waysSchema.optional(),
  outside: waysSchema.optional(),
  when: triggerSchema.shape.conditions.optional(),
});

const acceptance = z.strictObject({
  ...common,
  kind: z.literal("acceptance"),
  findingId: text,
  until: instant,
  ceiling: ceilingSchema,
  recognisedBy: triggerSchema.optional(),
});

const creditAndCharge = z.strictObject({ credit: z.number(), charge: z.number() });
export const witnessAmounts = z.record(z.string(), z.strictObject({ due: creditAndCharge, given: creditAndCharge }));

const behaviour = z.strictObject({
  ...common,
  kind: z.literal("behaviour"),
  findingId: text,
  intended: z.boolean(),
  recognisedBy: triggerSchema,
  ceiling: ceilingSchema,
  witnesses: z.array(scenarioSchema.extend({ amounts: witnessAmounts })),
});

const pin = z.strictObject({
  ...common,
  kind: z.literal("pin"),
  example: scenarioSchema,
  expected: forEachRole(z.array(entrySchema)),
  charge: z.int().min(0).optional(),
});

const withdrawal = z.strictObject({ ...common, kind: z.literal("withdrawal") });

export const rulingSchema: z.ZodType<Ruling> = z.discriminatedUnion(
  "kind",
  [decision, acceptance, behaviour, pin, withdrawal],
  {
    error: ({ code }) =>
      code === "invalid_union" ? "must be decision, acceptance, behaviour, pin or withdrawal." : undefined,
  },
);
