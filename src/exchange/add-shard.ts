import { isDeepStrictEqual } from "node:util";
import { quote } from "../base/suggest.js";
import { UsageError } from "../base/usage-error.js";
import { deleteChunks, listChunks, readChunk, saveChunk } from "../store/chunks.js";
import type { Store } from "../store/database.js";
import { listShards, saveShard } from "../store/jobs.js";
import type { RunPlan } from "../store/run-plan.js";
import { findRun, insertRun, type RunRow, updateRun } from "../store/runs.js";
import { type Bundle, sharedFields } from "./bundle.js";

export class ShardConflict extends UsageError {}

/**
 * Adds a bundle's observations to a run, which the first one creates with this plan. A shard that comes again with
 * other answers takes the earlier one's place. Returns false if nothing changed. Call it in a transaction.
 */
export function addShard(store: Store, runId: string, plan: RunPlan, bundle: Bundle): boolean {
  const { shard, chunks, replayed } = bundle;
  const row = findRun(store, runId);
  const arrived = listShards(store, runId);
  const isAgain = arrived.some(({ index }) => index === shard.index);
  const now = new Date().toISOString();
  if (row) {
    const earlier = row.plan;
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
    if (arrived.length === 0 || (isAgain && !replaceAnswers(store, row, bundle))) return false;
  } else {
    // A runner whose clock is ahead must not outrank every later run.
    const { startedAt = bundle.judged?.report.run.createdAt ?? now } = bundle;
    insertRun(store, runId, { ...plan, startedAt: [startedAt, now].sort()[0] }, now);
  }
  if (!isAgain) saveShard(store, runId, shard);
  for (const chunk of chunks) saveChunk(store, runId, chunk);
  if (replayed) updateRun(store, runId, { details: { scenarios: {}, ...row?.details, replayed } });
  return true;
}

/** Clears the way for a shard that was run again. False if it is the same as before. */
function replaceAnswers(store: Store, { id, plan, details }: RunRow, { shard, chunks, replayed }: Bundle): boolean {
  const held = listChunks(store, id).flatMap(({ first }) =>
    (first / plan.chunkCases) % shard.count === shard.index - 1 ? first : [],
  );
  const isSame =
    held.length === chunks.length &&
    chunks.every(({ first, data }) => readChunk(store, id, first)?.data.equals(data)) &&
    (shard.count === 1 || !replayed?.length || JSON.stringify(replayed) === JSON.stringify(details?.replayed));
  if (isSame) return false;
  deleteChunks(store, id, held);
  updateRun(store, id, { plan: { ...plan, rerecorded: (plan.rerecorded ?? 0) + 1 } });
  return true;
}
