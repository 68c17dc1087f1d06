import { existsSync } from "node:fs";
import * as z from "zod";
import { readJsonFile } from "../base/json-file.js";
import { quote } from "../base/suggest.js";
import { formatJson } from "../base/visible.js";
import { anonymousRuling } from "../rulings/anonymous.js";
import type { Ruling } from "../rulings/ruling.js";
import { parseWith, problemError } from "./parse.js";
import { rulingSchema } from "./schemas.js";

const policyFileSchema = z.strictObject({ version: z.literal(1).default(1), rulings: z.array(rulingSchema) });

/** A ruling that a merge in version control left there twice is read once. */
export function parsePolicyFile(value: unknown, source: string): Ruling[] {
  const byId = new Map<string, Ruling>();
  for (const [at, ruling] of parseWith(policyFileSchema, value, source).rulings.entries()) {
    const earlier = byId.get(ruling.id);
    if (earlier && JSON.stringify(earlier) !== JSON.stringify(ruling)) {
      const message = `is ${quote(ruling.id)}, as is a different ruling's. Give it its own id, and supersede the other.`;
      throw problemError(source, [{ path: ["rulings", at, "id"], message }]);
    }
    byId.set(ruling.id, ruling);
  }
  return [...byId.values()];
}

export function readPolicyFile(path: string): Ruling[] {
  return parsePolicyFile(readJsonFile(path), path);
}

/** The first ruling makes the file, so one that isn't there yet is empty. */
export const rulingsIn = (path: string | undefined) => (path && existsSync(path) ? readPolicyFile(path) : []);

/** Oldest first, with the fields in a fixed order, so that a new ruling is all that a diff shows. */
export function formatPolicyFile(rulings: Ruling[]): string {
  const ordered = rulings
    .toSorted((first, second) => Date.parse(first.at) - Date.parse(second.at))
    .map((ruling) => parseWith(rulingSchema, anonymousRuling(ruling), `Ruling ${ruling.id}`));
  return formatJson({ version: 1, rulings: ordered });
}
