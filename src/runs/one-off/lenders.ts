import { UsageError } from "../../base/usage-error.js";
import { hasMetadata } from "../../cases/anonymous.js";
import type { AnyCase } from "../../cases/life/life.js";
import type { ComparisonSettings } from "../../config/config.js";
import { FITTED_CASES } from "../../diagnosis/sources.js";

/** The first cases of a file that have metadata, for generated cases to borrow. */
export async function lendersIn(
  path: string | undefined,
  { caseFile, settings }: ComparisonSettings,
): Promise<AnyCase[]> {
  if (path === undefined) return [];
  const { readCases } = await import("../../config/case-file/read.js");
  const lenders: AnyCase[] = [];
  for await (const subject of readCases(path, { ...caseFile, effectiveDays: 1 }, 0, settings)) {
    if (hasMetadata(subject) && lenders.push(subject) === FITTED_CASES) break;
  }
  if (lenders.length > 0) return lenders;
  throw new UsageError(`No case in ${path} has metadata, which is all that is taken from it. Leave out --cases-file.`);
}
