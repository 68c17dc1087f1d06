// Apart from the schemas of a finding and a report, so that the command line can list them without loading zod.

export const findingStatuses = ["open", "ruled", "accepted", "fixed", "regressed", "noted", "retired"] as const;
export const runStatuses = ["queued", "running", "finished", "cancelled", "failed"] as const;
