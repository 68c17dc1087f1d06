import { existsSync } from "node:fs";
import type { Config } from "../../../config/config.js";
import { formatPolicyFile, readPolicyFile } from "../../../config/policy-file.js";
import { mergeRulings } from "../../../rulings/rulebook.js";
import type { Ruling } from "../../../rulings/ruling.js";
import { writeText } from "../../files.js";

/** The file given with --policy, or else those that the configuration names for a comparison, or for all. */
export function policyFilesOf(config: Config, given: string | undefined, comparison?: string): string[] {
  if (given !== undefined) return [given];
  const covered = Object.values(config.comparisons).filter(({ name }) => name === (comparison ?? name));
  return [...new Set((covered.length > 0 ? covered : [config.defaults]).flatMap(({ policyFile }) => policyFile ?? []))];
}

/** The first ruling makes the file, so one that isn't there yet is empty. */
export const rulingsIn = (path: string) => (existsSync(path) ? readPolicyFile(path) : []);

/** Adds to what the file has, so that no colleague's ruling is lost. Returns how many it added. */
export function addToPolicyFile(path: string, rulings: Ruling[]): number {
  const earlier = rulingsIn(path);
  const merged = mergeRulings(earlier, rulings);
  if (merged.length > earlier.length || !existsSync(path)) writeText(path, formatPolicyFile(merged));
  return merged.length - earlier.length;
}
