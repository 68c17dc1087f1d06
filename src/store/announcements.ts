import { inTransaction, type Store } from "./database.js";
import { announcements } from "./service-schema.js";

export function announcedKeys(store: Store): Set<string> {
  const rows = store.select().from(announcements).all();
  return new Set(rows.map((row) => row.key));
}

export function saveAnnouncedKeys(store: Store, keys: Set<string>): void {
  inTransaction(store, () => {
    store.delete(announcements).run();
    for (const key of keys) store.insert(announcements).values({ key }).run();
  });
}
