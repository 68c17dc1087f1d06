import { and, eq, sql } from "drizzle-orm";
import { onceEach } from "../base/once-each.js";
import type { Observation } from "../world/observation.js";
import type { Store } from "./database.js";
import { calls, chunks } from "./schema.js";

/** Consecutive cases with their observations, packed. `first` is an index from 0. */
export interface Chunk {
  first: number;
  count: number;
  data: Buffer;
}

const { placeholder } = sql;

/** A run of paid agents has a row for every call, where building the SQL each time would show. */
function prepare(store: Store) {
  const [runId, first] = [placeholder("runId"), placeholder("first")];
  const chunk = { runId, first, count: placeholder("count"), data: placeholder("data") };
  const call = { runId, key: placeholder("key"), observation: placeholder("observation") };
  return {
    saveChunk: store.insert(chunks).values(chunk).onConflictDoNothing().prepare(),
    saveCall: store.insert(calls).values(call).onConflictDoNothing().prepare(),
    readChunk: store
      .select({ first: chunks.first, count: chunks.count, data: chunks.data })
      .from(chunks)
      .where(and(eq(chunks.runId, runId), eq(chunks.first, first)))
      .prepare(),
  };
}

const statementsOf = onceEach(prepare);

/** Saving a chunk again changes nothing. */
export function saveChunk(store: Store, runId: string, chunk: Chunk): void {
  statementsOf(store).saveChunk.run({ ...chunk, runId });
}

export function deleteChunks(store: Store, runId: string, firsts: number[]): void {
  for (const first of firsts)
    store
      .delete(chunks)
      .where(and(eq(chunks.runId, runId), eq(chunks.first, first)))
      .run();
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
