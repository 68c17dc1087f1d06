import * as z from "zod";
import { nearestName, quote } from "../base/suggest.js";
import { intervals } from "../cases/case.js";
import { faultsSchema } from "../world/fault-schema.js";
import { zoneName } from "./instants.js";

/** Leaves room to add tax and sum a ledger's lines within 2^53. */
export const TOTAL_MAX = 10 ** 15;
const HISTORY_MAX = 1000;

export const amountSchema = z
  .int({
    error: ({ input }) =>
      typeof input === "number" && !Number.isInteger(input)
        ? `is ${input}. Amounts are whole minor units: write 29.99 dollars as 2999.`
        : undefined,
  })
  .min(0)
  .max(TOTAL_MAX);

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
/** With no more decimal places than the policy model works to. */
const percent = (places: number) =>
  z
    .number()
    .min(0)
    .max(100)
    .refine((value) => Number(value.toFixed(places)) === value, {
      error: ({ input }) => `is ${input}. Round it to ${places} decimal places.`,
    });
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
  discount: z.union([z.strictObject({ percent: percent(2) }), z.strictObject({ amount: amountSchema })]).optional(),
  tax: z.strictObject({ percent: percent(4), inclusive: z.boolean().default(false) }).optional(),
  invoice: z.strictObject({ status: z.enum(["open", "void"]) }).optional(),
  trialEndsAt: z.string().optional(),
  priorCredit: amountSchema.optional(),
  billedUnitAmount: amountSchema.optional(),
  threshold: z.strictObject({ amount: amountSchema, carried: z.int().min(-TOTAL_MAX).max(TOTAL_MAX) }).optional(),
  /** For agents that move money, in place of the schedule that the case's position would give it. */
  faults: faultsSchema.optional(),
  cycleDays: z.int().optional(),
  day: z.int().optional(),
  currencyDecimals: z.int().min(0).max(8).optional(),
});

export type WrittenCase = z.output<typeof writtenCaseSchema>;
