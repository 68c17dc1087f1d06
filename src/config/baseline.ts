import * as z from "zod";
import { readJsonFile } from "../base/json-file.js";
import { UsageError } from "../base/usage-error.js";
import { type Finding, findingKinds, findingStatuses } from "../checks/finding.js";
import { parseWith } from "./parse.js";
import { triggerSchema } from "./schemas.js";

/** Only what a run reads of an earlier finding is checked. */
export const baselineFindings = z.array(
  z.looseObject({
    id: z.string(),
    kind: z.enum(findingKinds),
    status: z.enum(findingStatuses),
    ...triggerSchema.partial().shape,
  }),
) as unknown as z.ZodType<Finding[]>;

/** The findings of an earlier report. */
export function readBaseline(path: string): Finding[] {
  const report = readJsonFile(path);
  if (!(report instanceof Object && "findings" in report)) {
    throw new UsageError(`${path} is not a report. Write one with: ledgerdiff run --report FILE`);
  }
  return parseWith(z.object({ findings: baselineFindings }), report, path).findings;
}
