import { stripeSettings } from "../../adapters/stripe-settings.js";
import { UsageError } from "../../base/usage-error.js";
import { observationOf } from "./answer.js";
import { findLeftovers, type Leftover, removeAll } from "./cleanup.js";
import { paced, stripeClient } from "./client.js";
import { readTestKey } from "./key.js";

export interface Sweep {
  apiKeyEnv: string;
  baseURL?: string;
  /** Only this run's objects, however new. */
  runId?: string;
  /** Otherwise, only those of runs that have made nothing for this long: the others may still be going. */
  idleMinutes: number;
  dryRun?: boolean;
}

export interface SweptRun {
  runId: string;
  objects: Leftover[];
  /** `spared` ones may belong to a run that is still going. */
  outcome: "removed" | "found" | "spared" | "failed";
}

/** Removes what killed runs left in a sandbox. It touches nothing that lacks a run's tag. */
export async function sweep({ apiKeyEnv, baseURL, runId, idleMinutes, dryRun }: Sweep): Promise<SweptRun[]> {
  const { data: settings, error } = stripeSettings.safeParse({ baseURL, apiKeyEnv });
  if (error) {
    const [issue] = error.issues;
    throw new UsageError(`${issue?.path[0] === "baseURL" ? "--base-url" : "--api-key-env"} ${issue?.message}`);
  }
  const key = readTestKey(apiKeyEnv, "The cleanup");
  const stripe = stripeClient(key, paced(key, settings.requestsPerSecond), baseURL);
  const leftovers = await findLeftovers(stripe).catch((thrown) => {
    throw new UsageError(`Nothing was removed. ${observationOf(thrown).message}`);
  });

  const swept: SweptRun[] = [];
  for (const id of new Set(leftovers.map((object) => object.runId))) {
    if (runId !== undefined && id !== runId) continue;
    const objects = leftovers.filter((object) => object.runId === id);
    const recent = objects.some(({ created }) => Date.now() / 1000 - created < idleMinutes * 60);
    const outcome = runId === undefined && recent ? "spared" : dryRun ? "found" : "removed";
    const left = outcome === "removed" ? await removeAll(stripe, objects) : [];
    swept.push({ runId: id, ...(left.length > 0 ? { objects: left, outcome: "failed" } : { objects, outcome }) });
  }
  return swept;
}
