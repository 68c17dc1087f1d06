import * as z from "zod";
import { quote } from "../base/suggest.js";
import type { Case } from "../cases/case.js";
import { type Ruling, rulingSchemaWith } from "../rulings/ruling.js";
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

const instant = z.string().transform((written, context) => {
  const read = canonicalInstant(written, "UTC");
  if (typeof read === "string") return new Date(read).toISOString();
  context.addIssue(`is ${quote(written)}. Write an instant, such as "2026-04-20T09:30:00Z".`);
  return z.NEVER;
});

export const rulingSchema: z.ZodType<Ruling> = rulingSchemaWith(caseSchema, instant);
