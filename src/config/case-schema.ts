import * as z from "zod";
import { nearestName, quote } from "../base/suggest.js";
import { isRecord } from "../base/values.js";
import { zoneName } from "../billing/written-instant.js";
import { amountSchema } from "../cases/amounts.js";
import { intervals } from "../cases/case.js";
import { featureSchemas } from "../cases/features/index.js";
import { stepsSchemaWith } from "../cases/life/schema.js";
import { faultsSchema } from "../world/fault-schema.js";

const HISTORY_MAX = 1000;

export const currencySchema = z
  .string()
  .regex(/^[A-Za-z]{3}$/, { error: ({ input }) => `is ${quote(input)}. Use a three-letter code, such as "USD".` })
  .toUpperCase();

export const timeZoneSchema = z
  .string()
  .overwrite((text) => zoneName(text) ?? text)
  .refine(zoneName, {
    error: ({ input }) => {
      const nearest = nearestName(String(input), Intl.supportedValuesOf("timeZone"));
      return `is ${quote(input)}. ${nearest ? `Did you mean "${nearest}"?` : 'Use an IANA name, such as "Europe/Paris".'}`;
    },
  });

const id = z.union([z.string().min(1).max(500), z.int().transform(String)]);
const planShape = { id, unitAmount: amountSchema, seats: z.int().min(0).default(1) };
const plan = z.strictObject(planShape);

/** A case as a user writes it. Only a subscription is needed: the rest has a plain value or can be derived. */
export const writtenCaseSchema = z.strictObject({
  id: id.optional(),
  customer: z.strictObject({ id, currency: currencySchema, timeZone: timeZoneSchema.default("UTC") }),
  period: z.strictObject({ start: z.string(), end: z.string(), interval: z.enum(intervals).optional() }),
  plan,
  history: z
    .array(z.strictObject({ plan, until: z.string() }))
    .max(HISTORY_MAX)
    .optional(),
  effectiveAt: z.string().optional(),
  newPlan: z.strictObject({ ...planShape, interval: z.enum(intervals).optional() }).optional(),
  ...featureSchemas,
  /** For agents that move money, in place of the schedule that the case's position would give it. */
  faults: faultsSchema.optional(),
  cycleDays: z.int().optional(),
  day: z.int().optional(),
  currencyDecimals: z.int().min(0).max(8).optional(),
});

export type WrittenCase = z.output<typeof writtenCaseSchema>;

const { customer } = writtenCaseSchema.shape;

/** A life as a user writes it, or as an agent was asked it. */
export const writtenLifeSchema = writtenCaseSchema.pick({ id: true, currencyDecimals: true, metadata: true }).extend({
  operation: z.literal("life").optional(),
  customer: customer.extend({ id: id.default("customer") }),
  steps: stepsSchemaWith(z.string()),
  until: z.string(),
});

export type WrittenLife = z.output<typeof writtenLifeSchema>;

/** Which of the two was meant, before either is checked. */
export const isMeantAsLife = (value: unknown) => isRecord(value) && ("steps" in value || "until" in value);
