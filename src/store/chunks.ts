import { and, eq } from "drizzle-orm";
import type { Observation } from "../observations/observation.js";
import type { Store } from "./database.js";
import { calls, chunks } from "./schema.js";

/** Consecutive cases with their observations, packed. `first` is an index from 0. */
export interface Chunk {
  first: number;
  count: number;
  data: Buffer;
}

/** Saving a chunk again changes nothing. */
export function saveChunk(store: Store, runId: string, { first, count, data }: Chunk): void {
  store.insert(chunks).values({ runId, first, count, data }).onConflictDoNothing().run();
}

export function listChunks(store: Store, runId: string): Omit<Chunk, "data">[] {
  const columns = { first: chunks.first, count: chunks.count };
  return store.select(columns).from(chunks).where(eq(chunks.runId, runId)).orderBy(chunks.first).all();
}

export function readChunk(store: Store, runId: string, first: number): Chunk | undefined {
  return store
    .select({ first: chunks.first, count: chunks.count, data: chunks.data })
    .from(chunks)
    .where(and(eq(chunks.runId, runId), eq(chunks.first, first)))
    .get();
}

export function saveCall(store: Store, runId: string, key: string, observation: Observation): void {
  store.insert(calls).values({ runId, key, observation }).onConflictDoNothing().run();
}

export function readCalls(store: Store, runId: string): Map<string, Observation> {
  const rows = store.select().from(calls).where(eq(calls.runId, runId)).all();
  return new Map(rows.map((row) => [row.key, row.observation]));
}

/** Once a run has ended, its chunks and report hold all that is needed of them. */
export function deleteCalls(store: Store, runId: string): void {
  store.delete(calls).where(eq(calls.runId, runId)).run();
}
