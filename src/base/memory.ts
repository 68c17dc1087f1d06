/** Keeps what is slow to work out, by key, for as long as its owner lives. The entry made longest ago makes room. */
export function memory<T>(entriesMax: number): (owner: object, key: string, make: () => T) => T {
  const byOwner = new WeakMap<object, Map<string, T>>();
  return (owner, key, make) => {
    const entries = byOwner.get(owner) ?? new Map<string, T>();
    byOwner.set(owner, entries);
    if (!entries.has(key)) entries.set(key, make());
    if (entries.size > entriesMax) entries.delete(entries.keys().next().value as string);
    return entries.get(key) as T;
  };
}
