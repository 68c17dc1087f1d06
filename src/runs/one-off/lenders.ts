import { UsageError } from "../../base/usage-error.js";
import { hasMetadata } from "../../cases/anonymous.js";
import type { Case } from "../../cases/case.js";
import type { CaseFileSettings } from "../../config/case-file/settings.js";
import { FITTED_CASES } from "../../diagnosis/sources.js";

/** The first cases of a file that have metadata, for generated cases to borrow. */
export async function lendersIn(path: string | undefined, settings: CaseFileSettings): Promise<Case[]> {
  if (path === undefined) return [];
  const { readCases } = await import("../../config/case-file/read.js");
  const lenders: Case[] = [];
  for await (const subject of readCases(path, { ...settings, effectiveDays: 1 }, 0)) {
    if (hasMetadata(subject) && lenders.push(subject) === FITTED_CASES) break;
  }
  if (lenders.length > 0) return lenders;
  throw new UsageError(`No case in ${path} has metadata, which is all that is taken from it. Leave out --cases-file.`);
}
