import * as z from "zod";

export const caseFileSettings = z.strictObject({ times: z.enum(["utc", "customer"]).optional() });

export type CaseFileSettings = z.infer<typeof caseFileSettings>;
