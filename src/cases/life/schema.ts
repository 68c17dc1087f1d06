import * as z from "zod";
import { amountSchema, percentSchema } from "../amounts.js";
import { intervals } from "../core.js";

export const STEPS_MAX = 1000;
const ITEMS_MAX = 100;

const quantity = z.int().min(0).max(1e9);
const when = z.enum(["now", "period-end"]);
const interval = z.enum(intervals);

const tier = z.strictObject({
  upTo: quantity.nullable(),
  unitAmount: amountSchema,
  flatAmount: amountSchema.optional(),
});
const item = z.strictObject({
  id: z.string().min(1),
  unitAmount: amountSchema.optional(),
  tiers: z
    .strictObject({ mode: z.enum(["graduated", "volume"]), steps: z.array(tier).min(1).max(ITEMS_MAX) })
    .optional(),
  seats: quantity.optional(),
  metered: z.boolean().optional(),
});
const items = z.array(item).min(1).max(ITEMS_MAX);

const periods = z.int().min(1).max(1200).optional();
const discount = z
  .union([z.strictObject({ percent: percentSchema(2), periods }), z.strictObject({ amount: amountSchema, periods })])
  .optional();

/** The steps of a life, each in itself. `at` reads an instant. */
export function stepsSchemaWith(at: z.ZodType<string>) {
  const step = <Name extends string, Shape extends z.ZodRawShape>(operation: Name, shape: Shape) =>
    z.strictObject({ at, operation: z.literal(operation), ...shape });
  const steps = z.discriminatedUnion("operation", [
    step("subscribe", { interval, items, trialEndsAt: at.optional(), discount }),
    step("change", { items, interval: interval.optional(), discount, when: when.optional() }),
    step("cancel", { when }),
    step("reactivate", {}),
    step("pause", {}),
    step("resume", {}),
    step("usage", { item: z.string(), quantity }),
  ]);
  return z.array(steps).min(1).max(STEPS_MAX);
}
