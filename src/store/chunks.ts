import { and, eq, type Placeholder, sql } from "drizzle-orm";
import { onceEach } from "../base/once-each.js";
import type { Observation } from "../world/observation.js";
import { placeholders, type Store } from "./database.js";
import { calls, chunks } from "./schema.js";

/** Consecutive cases with their observations, packed. `first` is an index from 0. */
export interface Chunk {
  first: number;
  count: number;
  data: Buffer;
}

const chunkAt = (runId: string | Placeholder, first: number | Placeholder) =>
  and(eq(chunks.runId, runId), eq(chunks.first, first));

/** A run of paid agents has a row for every call, where building the SQL each time would show. */
const statementsOf = onceEach((store: Store) => ({
  saveChunk: store.insert(chunks).values(placeholders(chunks)).onConflictDoNothing().prepare(),
  saveCall: store.insert(calls).values(placeholders(calls)).onConflictDoNothing().prepare(),
  readChunk: store
    .select({ first: chunks.first, count: chunks.count, data: chunks.data })
    .from(chunks)
    .where(chunkAt(sql.placeholder("runId"), sql.placeholder("first")))
    .prepare(),
}));

/** Saving a chunk again changes nothing. */
export function saveChunk(store: Store, runId: string, chunk: Chunk): void {
  statementsOf(store).saveChunk.run({ ...chunk, runId });
}

export function deleteChunks(store: Store, runId: string, firsts: number[]): void {
  for (const first of firsts) store.delete(chunks).where(chunkAt(runId, first)).run();
}

export function listChunks(store: Store, runId: string): Omit<Chunk, "data">[] {
  const columns = { first: chunks.first, count: chunks.count };
  return store.select(columns).from(chunks).where(eq(chunks.runId, runId)).orderBy(chunks.first).all();
}

export function readChunk(store: Store, runId: string, first: number): Chunk | undefined {
  return statementsOf(store).readChunk.get({ runId, first });
}

export function saveCall(store: Store, runId: string, key: string, observation: Observation): void {
  statementsOf(store).saveCall.run({ runId, key, observation });
}

export function readCalls(store: Store, runId: string): Map<string, Observation> {
  const rows = store.select().from(calls).where(eq(calls.runId, runId)).all();
  return new Map(rows.map((row) => [row.key, row.observation]));
}

/** Once a run has ended, its chunks and report hold all that is needed of them. */
export function deleteCalls(store: Store, runId: string): void {
  store.delete(calls).where(eq(calls.runId, runId)).run();
}
