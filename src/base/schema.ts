import * as z from "zod";

/** Lets unknown fields through, since a later release may add some. Its type has only the known ones. */
export const openObject = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.looseObject(shape) as unknown as z.ZodObject<Shape>;

/** A schema that checks only the fields that readers depend on, for a type that is declared in full elsewhere. */
export const outlineOf = <T>(schema: z.ZodType) => schema as z.ZodType<T>;

export const count = z.int().min(0);
export const byName = <T extends z.ZodType>(value: T) => z.record(z.string(), value);

/** Ids end up in addresses and file names, and as the keys of objects. */
export const idSchema = z
  .string()
  .regex(/^\w[\w.-]{0,99}$/)
  .refine((name) => !(name in Object.prototype), "is a reserved word. Choose another id.");
