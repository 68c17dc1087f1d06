import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { runReference } from "./schema.js";

const accessRoles = ["read", "trigger", "rule"] as const;
export type AccessRole = (typeof accessRoles)[number];
export type Lane = "quick" | "sweep";

/** What is to become of a run made on the command line, kept so that a resumed one ends the same way. */
export interface Delivery {
  /** The id that it is delivered under, when that is not its own: all the shards of a run share one. */
  id?: string;
  /** A service's address. */
  publish?: string;
  /** An absolute path. */
  bundle?: string;
  /** For a merge: whether the agents here are the ones that its shards recorded. */
  callAgents?: boolean;
}

/** A revoked token keeps its row until its name is issued again. */
export const tokens = sqliteTable("tokens", {
  name: text("name").primaryKey(),
  hash: text("hash").notNull().unique(),
  roles: text("roles", { mode: "json" }).$type<AccessRole[]>().notNull(),
  /** It can't start or publish a run of the main branch. */
  branchesOnly: integer("branches_only", { mode: "boolean" }).notNull(),
  createdAt: text("created_at").notNull(),
  revokedAt: text("revoked_at"),
});

export const sessions = sqliteTable("sessions", {
  hash: text("hash").primaryKey(),
  tokenHash: text("token_hash").notNull(),
  expiresAt: text("expires_at").notNull(),
});

/** The runs that the service is to execute. A row means nothing once its run has ended. */
export const jobs = sqliteTable("jobs", {
  runId: runReference().primaryKey(),
  lane: text("lane").$type<Lane>().notNull(),
  /** A run that is made of uploaded shards waits for the rest until then. */
  notBefore: text("not_before").notNull(),
});

/** Asks whichever process owns a run to stop it. */
export const cancellations = sqliteTable("cancellations", { runId: runReference().primaryKey() });

export const deliveries = sqliteTable("deliveries", {
  runId: runReference().primaryKey(),
  delivery: text("delivery", { mode: "json" }).$type<Delivery>().notNull(),
});

export const idempotencyKeys = sqliteTable(
  "idempotency_keys",
  {
    principal: text("principal").notNull(),
    key: text("key").notNull(),
    request: text("request").notNull(),
    runId: runReference(),
  },
  (table) => [primaryKey({ columns: [table.principal, table.key] })],
);

/** The shards of a run that have arrived. */
export const shards = sqliteTable(
  "shards",
  { runId: runReference(), index: integer("index").notNull(), count: integer("count").notNull() },
  (table) => [primaryKey({ columns: [table.runId, table.index] })],
);

export const schedules = sqliteTable("schedules", {
  name: text("name").primaryKey(),
  /** It is next due at its first time after this. */
  since: text("since").notNull(),
  runId: text("run_id"),
  /** Why it could not start a run when it was last due. */
  problem: text("problem"),
});

/** What the webhook has been told and is still so. */
export const announcements = sqliteTable("announcements", { key: text("key").primaryKey() });
