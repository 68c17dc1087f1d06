import * as z from "zod";
import { quote } from "../base/suggest.js";
import { canonicalInstant, ZONED_TIME } from "../billing/written-instant.js";
import type { AnyCase } from "../cases/life/life.js";
import { expectedSchemaWith, type Ruling, rulingSchemaWith } from "../rulings/ruling.js";
import { isMeantAsLife, writtenCaseSchema, writtenLifeSchema } from "./case-schema.js";
import { finishCase } from "./finish-case.js";
import { finishLife } from "./finish-life.js";
import type { Problem } from "./parse.js";

function finishing<Written>(finish: (written: Written, problems: Problem[]) => AnyCase | undefined) {
  return (written: Written, context: z.RefinementCtx): AnyCase => {
    const problems: Problem[] = [];
    const subject = finish(written, problems);
    for (const problem of problems) context.issues.push({ code: "custom", input: written, ...problem });
    return subject ?? z.NEVER;
  };
}

/** Sets aside the form that was not meant, so that the problems reported are those of the other. */
const meantAsLife = (wanted: boolean) =>
  z.unknown().check(({ value, issues }) => {
    if (isMeantAsLife(value) !== wanted) issues.push({ code: "invalid_type", expected: "object", input: value });
  });

const oneStepSchema = writtenCaseSchema.omit({ faults: true }).extend({ effectiveAt: z.string() });

/** One whole case or life. Its derived fields may be left out, and its instants come back in canonical UTC. */
export const caseSchema: z.ZodType<AnyCase> = z.union([
  meantAsLife(false).pipe(oneStepSchema.transform(finishing(finishCase))),
  meantAsLife(true).pipe(writtenLifeSchema.transform(finishing(finishLife))),
]);

const instant = z.string().transform((written, context) => {
  const read = canonicalInstant(written, "UTC");
  if (typeof read === "string") return read;
  context.addIssue(`is ${quote(written)}. Write an instant, such as "2026-04-20T09:30:00Z".`);
  return z.NEVER;
});

/** An invoice is pinned to the second, so whose midnight a bare date means is not left to a guess. */
const invoiceTime = z
  .string()
  .regex(ZONED_TIME, {
    error: ({ input }) => `is ${quote(input)}. Give its time and offset, such as "2026-04-20T09:30:00Z".`,
  })
  .pipe(instant);

export const expectedSchema = expectedSchemaWith(invoiceTime);

export const rulingSchema: z.ZodType<Ruling> = rulingSchemaWith(
  caseSchema,
  expectedSchema,
  instant.transform((read) => new Date(read).toISOString()),
);
