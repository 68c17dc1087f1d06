import * as z from "zod";
import { digest } from "../../base/digest.js";
import { DEPTH_MAX, isRecord, isTooDeep, show } from "../../base/values.js";
import { caseIdBits } from "../case-id.js";
import type { CoreCase } from "../core.js";
import type { ConditionDefinition } from "./condition.js";
import { fieldFeature } from "./define.js";

/** A chunk of 512 cases must stay within the 256 MB that can be read back. */
const KILOBYTES_MAX = 256;
/** It travels inside requests, tool results and entries, which have a limit of their own. */
const LEVELS_MAX = DEPTH_MAX - 10;
const json = z.json();

function problemIn(value: unknown): string | undefined {
  if (isTooDeep(value, LEVELS_MAX)) return `is nested over ${LEVELS_MAX} levels deep. Flatten it.`;
  if (!json.safeParse(value).success) return `is ${show(value)}. It must be JSON, with only finite numbers.`;
  const isTooLarge = Buffer.byteLength(JSON.stringify(value)) > KILOBYTES_MAX * 1024;
  return isTooLarge ? `is over ${KILOBYTES_MAX} KB as JSON. Give the agent a key to look the rest up by.` : undefined;
}

// What `json` gives back is a copy without any "__proto__" key, so it only checks.
const schema = z.unknown().refine((value) => !problemIn(value), { error: ({ input }) => problemIn(input) });

type Case = CoreCase & { metadata?: unknown };

/** Each condition that is tried makes it likelier that one fits by luck. */
const PATHS_MAX = 64;
/** A key with other signs, such as an address, is data and not a name. */
const KEY = /^[\p{L}\p{N}_ -]{1,64}$/u;

/** Such as "metadata.tenant.region", the shallowest first. A list is not looked into. */
function pathsIn({ metadata }: Case): string[] {
  const found: [string, unknown][] = metadata === undefined ? [] : [["metadata", metadata]];
  for (const [path, value] of found) {
    const keys = isRecord(value) ? Object.keys(value).filter((key) => KEY.test(key)) : [];
    for (const key of keys.slice(0, PATHS_MAX - found.length)) found.push([`${path}.${key}`, child(value, key)]);
  }
  return found.map(([path]) => path);
}

const child = (value: unknown, key: string) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined);
const valueAt = (subject: { metadata?: unknown }, path: string) => path.split(".").reduce(child, subject);
const pathOf = (stated: string | number | undefined) => String(stated).split("=")[0] as string;

/** A condition outlives the run, so it `states` what a case has at a path without giving the value away. */
function onPaths(
  text: (path: string, digested?: string) => string,
  states: (path: string, value: unknown) => string | false,
): ConditionDefinition<Case> {
  return {
    holds: (subject, _, stated) => states(pathOf(stated), valueAt(subject, pathOf(stated))) === stated,
    text: (stated) => text(pathOf(stated), String(stated).split("=")[1]),
    values: () => [],
    // What one subscription alone has is its name, and no pattern. The cases that we made only copy theirs.
    valuesAmong(subjects) {
      const firstHolder = new Map<string, string>();
      const shared = new Set<string>();
      for (const subject of subjects.filter((one) => one.metadata !== undefined && caseIdBits(one.id) === undefined)) {
        const holder = subject.id.replace(/#\d+$/, "");
        for (const stated of pathsIn(subject).flatMap((path) => states(path, valueAt(subject, path)) || [])) {
          if (!firstHolder.has(stated)) firstHolder.set(stated, holder);
          else if (firstHolder.get(stated) !== holder) shared.add(stated);
        }
      }
      return [...shared].sort();
    },
  };
}

const conditions = {
  metadataHas: onPaths(
    (path) => `the case has ${path}`,
    (path, value) => value !== undefined && path,
  ),
  metadataIs: onPaths(
    (path, digested) => `${path} has one value (digest ${digested})`,
    (path, value) =>
      (value === null || (value !== undefined && typeof value !== "object")) && `${path}=${digest([path, value], 8)}`,
  ),
};

export const isOnMetadata = ({ name }: { name: string }) => Object.hasOwn(conditions, name);

/** The values behind a trigger's digests, as far as the case still has them. */
export function valuesBehind(
  trigger: { name: string; value?: string | number }[],
  subject: { metadata?: unknown },
): string[] {
  return trigger.flatMap(({ name, value: stated }) => {
    const value = name === "metadataIs" ? valueAt(subject, pathOf(stated)) : undefined;
    return value === undefined ? [] : `${pathOf(stated)} is ${show(value)}`;
  });
}

/** Any JSON of the user's, which reaches the agents untouched. They may need it, so it is never taken away. */
export const metadata = fieldFeature("metadata", schema, {
  label: "metadata",
  columns: { metadata: { kind: "json", example: '{"tenant": "acme"}' } },
  noBearingOnAmounts: true,
  without: undefined,
  remove: undefined,
  conditions,
  facts: (c) => (c.metadata === undefined ? {} : { Metadata: show(c.metadata) }),
});
