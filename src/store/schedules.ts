import { eq } from "drizzle-orm";
import type { Store } from "./database.js";
import { schedules } from "./service-schema.js";

export type ScheduleRow = typeof schedules.$inferSelect;

export function findSchedule(store: Store, name: string): ScheduleRow | undefined {
  return store.select().from(schedules).where(eq(schedules.name, name)).get();
}

export function saveSchedule(store: Store, row: ScheduleRow): void {
  store.insert(schedules).values(row).onConflictDoUpdate({ target: schedules.name, set: row }).run();
}
