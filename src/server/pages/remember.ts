import type { RunRow } from "../../store/runs.js";

const ENTRIES_MAX = 200;

/** For what an ended run fixes, and is slow to work out. The entry made longest ago makes room. */
export function memory<T>(): (run: RunRow, key: string, make: () => T) => T {
  const entries = new Map<string, T>();
  return ({ id, report }, key, make) => {
    // A shard that comes late has its run judged again.
    const name = `${id} ${report?.run.finishedAt} ${key}`;
    if (!entries.has(name)) entries.set(name, make());
    if (entries.size > ENTRIES_MAX) entries.delete(entries.keys().next().value as string);
    return entries.get(name) as T;
  };
}
