import type { Store } from "../../store/database.js";

const ENTRIES_MAX = 100;

/** For what an ended run fixes for good, and is slow to work out. The entry made longest ago makes room. */
export function memory<T>(): (store: Store, key: string[], make: () => T) => T {
  const byStore = new WeakMap<Store, Map<string, T>>();
  return (store, key, make) => {
    const entries = byStore.get(store) ?? new Map<string, T>();
    const name = JSON.stringify(key);
    byStore.set(store, entries);
    if (!entries.has(name)) entries.set(name, make());
    if (entries.size > ENTRIES_MAX) entries.delete(entries.keys().next().value as string);
    return entries.get(name) as T;
  };
}
