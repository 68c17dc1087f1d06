import * as z from "zod";
import { roundings } from "../../billing/rounding.js";
import { type Dimension, dimensionNames, valuesOf } from "../dimensions.js";
import { type Edit, operations } from "./edit.js";
import { quantityNames } from "./quantities.js";
import { lines, slotNames } from "./slots.js";
import { variants } from "./variants.js";

const OPERAND_MAX = 1e12;
const line = z.enum(lines).optional();

export const editSchema: z.ZodType<Edit> = z.union([
  z.strictObject({
    slot: z.enum(slotNames),
    op: z.enum(operations),
    by: z.int().min(-OPERAND_MAX).max(OPERAND_MAX),
    per: z.int().min(1).max(OPERAND_MAX).optional(),
    of: z.enum(quantityNames).optional(),
    rounding: z.enum(roundings).optional(),
    line,
  }),
  z.strictObject({ variant: z.enum(Object.keys(variants)), line }),
  z
    .strictObject({ dimension: z.enum(dimensionNames as [Dimension]), value: z.string(), line })
    .refine(({ dimension, value }) => (valuesOf[dimension] as string[]).includes(value)),
]);
