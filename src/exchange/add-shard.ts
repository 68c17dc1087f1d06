import { isDeepStrictEqual } from "node:util";
import { quote } from "../base/suggest.js";
import { UsageError } from "../base/usage-error.js";
import { saveChunk } from "../store/chunks.js";
import type { Store } from "../store/database.js";
import { listShards, saveShard } from "../store/jobs.js";
import type { RunPlan } from "../store/run-plan.js";
import { findRun, insertRun } from "../store/runs.js";
import { type Bundle, sharedFields } from "./bundle.js";

export class ShardConflict extends UsageError {}

/**
 * Adds a bundle's observations to a run, which the first one creates with this plan. Returns false, having changed
 * nothing, if the run already has that shard. Call it in a transaction.
 */
export function addShard(store: Store, runId: string, plan: RunPlan, { shard, chunks }: Bundle): boolean {
  const earlier = findRun(store, runId)?.plan;
  const arrived = listShards(store, runId);
  if (earlier) {
    const refuse = (name: string, own: unknown, others: unknown) =>
      new ShardConflict(
        `Shard ${shard.index}/${shard.count} has ${name} ${quote(own)}, and the others have ${quote(others)}. ` +
          "Give all shards of one run the same options and --run-key, and each run a new key.",
      );
    const differing = sharedFields.find((name) => !isDeepStrictEqual(plan[name], earlier[name]));
    if (differing) throw refuse(differing, plan[differing], earlier[differing]);
    // A run that was made here is whole.
    const { count } = arrived[0] ?? { count: 1 };
    if (count !== shard.count) throw refuse("a count of", shard.count, count);
    if (arrived.length === 0 || arrived.some(({ index }) => index === shard.index)) return false;
  } else insertRun(store, runId, plan, new Date().toISOString());
  saveShard(store, runId, shard);
  for (const chunk of chunks) saveChunk(store, runId, chunk);
  return true;
}
