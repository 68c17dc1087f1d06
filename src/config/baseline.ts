import * as z from "zod";
import { readJsonFile } from "../base/json-file.js";
import { UsageError } from "../base/usage-error.js";
import { ceilingSchema, type Finding, findingKinds } from "../checks/finding.js";
import { findingStatuses } from "../checks/statuses.js";
import { recognitionSchema } from "../rulings/ruling.js";
import { parseWith } from "./parse.js";
import { caseSchema } from "./schemas.js";

/** Only what a run reads of an earlier finding is checked. */
export const baselineFindings = z.array(
  z.looseObject({
    id: z.string(),
    kind: z.enum(findingKinds),
    status: z.enum(findingStatuses),
    cases: z.number().default(0),
    casesRun: z.number().optional(),
    rate: z.number().min(0).max(1),
    largest: z.object({ amount: z.number(), share: z.number() }),
    ceiling: ceilingSchema.optional(),
    answers: z.record(z.string(), z.string()).optional(),
    detail: z.string().default(""),
    example: z.object({ case: caseSchema }).optional(),
    ...recognitionSchema.partial().shape,
  }),
) as unknown as z.ZodType<Finding[]>;

/** The findings of an earlier report. */
export function readBaseline(path: string): Finding[] {
  const report = readJsonFile(path);
  if (!(report instanceof Object && "findings" in report)) {
    throw new UsageError(`${path} is not a report. Write one with: ledgerdiff run --report FILE`);
  }
  const schema = z.object({ findings: baselineFindings, totals: z.object({ cases: z.number() }).optional() });
  const { findings, totals } = parseWith(schema, report, path);
  return findings.map((finding) => ({ casesRun: totals?.cases, ...finding }));
}
