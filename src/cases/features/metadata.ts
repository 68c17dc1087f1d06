import * as z from "zod";
import { DEPTH_MAX, isTooDeep, show } from "../../base/values.js";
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

/** Any JSON of the user's, which reaches the agents untouched. They may need it, so it is never taken away. */
export const metadata = fieldFeature("metadata", schema, {
  label: "metadata",
  columns: { metadata: { kind: "json", example: '{"tenant": "acme"}' } },
  noBearingOnAmounts: true,
  without: undefined,
  remove: undefined,
  facts: (c) => (c.metadata === undefined ? {} : { Metadata: show(c.metadata) }),
});
