import * as z from "zod";
import { percentSchema } from "../amounts.js";
import { pick } from "../random.js";
import { equal, flag } from "./condition.js";
import { fieldFeature, simplerThan } from "./define.js";

const schema = z.strictObject({ percent: percentSchema(4), inclusive: z.boolean().default(false) });

/** With `inclusive`, the prices already contain the tax. */
export const tax = fieldFeature("tax", schema, {
  label: "tax",
  columns: { "tax.percent": { kind: "number" }, "tax.inclusive": { kind: "boolean" } },
  draw(random, draft) {
    draft.tax = { percent: pick(random, [20, 25, 10, 19, 21, 7]), inclusive: random.nextBoolean() };
  },
  simplify: [
    ({ tax, ...source }) =>
      tax ? simplerThan(tax.percent, [20]).map((percent) => ({ ...source, tax: { ...tax, percent } })) : [],
  ],
  // biome-ignore format: a table, one condition a line
  conditions: {
    tax: flag("there is tax", (c) => c.tax !== undefined),
    taxKind: equal((value) => `the tax is ${value}`, (c) => c.tax && (c.tax.inclusive ? "inclusive" : "exclusive")),
  },
  facts: ({ tax }) => ({ Tax: tax && `${tax.percent}%, ${tax.inclusive ? "included in" : "added to"} the prices` }),
});
