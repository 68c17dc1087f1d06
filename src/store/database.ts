import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { UsageError } from "../base/usage-error.js";
import { packagePath } from "../package-path.js";

export type Store = BetterSQLite3Database & { $client: Database.Database };

const migrationsFolder = packagePath("src/store/migrations");
const LOCK_WAIT_MS = 30_000;

/** Opens the file, or ":memory:", creating and migrating it as needed. */
export function openStore(path: string): Store {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const client = new Database(path, { timeout: LOCK_WAIT_MS });
    // Chunks are large, and this takes effect only on a new file.
    client.pragma("page_size = 16384");
    client.pragma("journal_mode = WAL");
    client.pragma("synchronous = NORMAL");
    // In kilobytes. Chunks are written once and seldom read, so more would only hold memory.
    client.pragma("cache_size = -4000");
    client.pragma("foreign_keys = ON");
    const store = drizzle(client);
    migrate(store, { migrationsFolder });
    return store;
  } catch (error) {
    throw new UsageError(`Can't open the database ${path}: ${(error as Error).message}. Choose another with --db.`);
  }
}

export function closeStore(store: Store): void {
  store.$client.close();
}

/** Takes the write lock first: a transaction that reads and then writes can't wait for another writer, and fails. */
export function inTransaction<T>(store: Store, work: () => T): T {
  return store.$client.transaction(work).immediate();
}
