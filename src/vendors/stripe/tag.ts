/** The metadata key that holds the id of the run that made an object. */
export const RUN_TAG = "ledgerdiff_run";

/** Test clocks and meters have no metadata, so their names carry the tag. */
export const taggedName = (runId: string) => `${RUN_TAG}=${runId}`;

export function runIdInName(name: string | null): string | undefined {
  return name?.startsWith(taggedName("")) ? name.slice(taggedName("").length) : undefined;
}
