import * as z from "zod";

export const caseFileSettings = z.strictObject({});

export type CaseFileSettings = z.infer<typeof caseFileSettings>;
