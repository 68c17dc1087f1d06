import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { getTableColumns, type Placeholder, sql, type Table } from "drizzle-orm";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { UsageError } from "../base/usage-error.js";
import { packagePath, packageVersion } from "../package-path.js";
import { LOCK_WAIT_MS, whileLocked } from "./file-lock.js";

export type Store = BetterSQLite3Database & { $client: Database.Database };

const migrationsFolder = packagePath("src/store/migrations");

/** Opens the file, or ":memory:", creating and migrating it as needed. */
export function openStore(path: string): Store {
  let client: Database.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    client = new Database(path, { timeout: LOCK_WAIT_MS });
    const store = drizzle(client);
    if (client.memory) setUp(store);
    // Neither a change of journal nor drizzle's migrator waits for another process that is doing the same.
    else if (!isSetUp(client)) whileLocked(path, () => isSetUp(store.$client) || setUp(store));
    client.pragma("synchronous = NORMAL");
    // In kilobytes. Chunks are written once and seldom read, so more would only hold memory.
    client.pragma("cache_size = -4000");
    client.pragma("foreign_keys = ON");
    return store;
  } catch (error) {
    client?.close();
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Can't open the database ${path}: ${(error as Error).message}. Choose another with --db.`);
  }
}

/** Writes nothing, and refuses a database with a migration that is later than all of this version's. */
function isSetUp(client: Database.Database): boolean {
  const value = (query: string) => client.prepare(query).pluck().get();
  if (!value("select 1 from sqlite_master where name = '__drizzle_migrations'")) return false;
  const applied = Number(value("select max(created_at) from __drizzle_migrations"));
  const known = Math.max(...readMigrationFiles({ migrationsFolder }).map(({ folderMillis }) => folderMillis));
  if (applied > known) {
    throw new UsageError(
      `The database ${client.name} is from a newer ledgerdiff than this one, ${packageVersion()}, so it was left ` +
        "alone. Upgrade ledgerdiff, or choose another with --db.",
    );
  }
  return applied === known && value("pragma journal_mode") === "wal";
}

function setUp(store: Store): void {
  // Chunks are large, and this takes effect only on a new file.
  store.$client.pragma("page_size = 16384");
  store.$client.pragma("journal_mode = WAL");
  // A migration that rebuilds a table would delete the rows that refer to it, and can't turn this off in its transaction.
  store.$client.pragma("foreign_keys = OFF");
  migrate(store, { migrationsFolder });
}

export function closeStore(store: Store): void {
  store.$client.close();
}

/** Takes the write lock first: a transaction that reads and then writes can't wait for another writer, and fails. */
export function inTransaction<T>(store: Store, work: () => T): T {
  return store.$client.transaction(work).immediate();
}

/** For an insert that is prepared once: each column takes the field of its own name. */
export function placeholders<T extends Table>(table: T) {
  const pairs = Object.keys(getTableColumns(table)).map((name) => [name, sql.placeholder(name)]);
  return Object.fromEntries(pairs) as Record<keyof T["$inferInsert"], Placeholder>;
}
