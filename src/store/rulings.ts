import { eq } from "drizzle-orm";
import type { Ruling } from "../rulings/ruling.js";
import type { Store } from "./database.js";
import { rulings } from "./schema.js";

export type RulingRow = typeof rulings.$inferSelect;

/** The whole log, oldest first, with what is only proposed or was rejected. */
export function listRulings(store: Store): RulingRow[] {
  return store.select().from(rulings).orderBy(rulings.number).all();
}

export function approvedRulings(store: Store): Ruling[] {
  return listRulings(store).flatMap((row) => (row.state === "approved" ? [row.ruling] : []));
}

/** False if the log already has that id. */
export function appendRuling(store: Store, ruling: Ruling, state: RulingRow["state"]): boolean {
  return store.insert(rulings).values({ id: ruling.id, ruling, state }).onConflictDoNothing().run().changes > 0;
}

export function saveReview(store: Store, id: string, review: Pick<RulingRow, "state" | "reviewedBy" | "reviewedAt">) {
  store.update(rulings).set(review).where(eq(rulings.id, id)).run();
}
