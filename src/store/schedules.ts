import { eq } from "drizzle-orm";
import { inTransaction, type Store } from "./database.js";
import { announcements, schedules } from "./service-schema.js";

export type ScheduleRow = typeof schedules.$inferSelect;

export function findSchedule(store: Store, name: string): ScheduleRow | undefined {
  return store.select().from(schedules).where(eq(schedules.name, name)).get();
}

export function saveSchedule(store: Store, row: ScheduleRow): void {
  store.insert(schedules).values(row).onConflictDoUpdate({ target: schedules.name, set: row }).run();
}

export function announcedKeys(store: Store): Set<string> {
  const rows = store.select().from(announcements).all();
  return new Set(rows.map((row) => row.key));
}

export function saveAnnouncedKeys(store: Store, keys: string[]): void {
  inTransaction(store, () => {
    store.delete(announcements).run();
    for (const key of keys) store.insert(announcements).values({ key }).run();
  });
}
