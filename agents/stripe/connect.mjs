import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import Stripe from "stripe";

/** The base URL is all that differs from production. These are examples, so they refuse to start without one. */
export function connectStripe({ STRIPE_API_BASE, STRIPE_SECRET_KEY = "sk_test_ledgerdiff" } = process.env) {
  if (!STRIPE_API_BASE) throw new Error("Set STRIPE_API_BASE to the Stripe fake, such as http://127.0.0.1:12111.");
  const { hostname, port, protocol } = new URL(STRIPE_API_BASE);
  return new Stripe(STRIPE_SECRET_KEY, { host: hostname, port, protocol: protocol.slice(0, -1), telemetry: false });
}

/** A new file at each start, so that an edit to a table takes effect. It is removed as the process ends. */
export function newDatabase() {
  const folder = mkdtempSync(join(tmpdir(), "ledgerdiff-stripe-"));
  const db = new Database(join(folder, "billing.db"));
  db.pragma("journal_mode = MEMORY");
  db.pragma("synchronous = OFF");
  process.on("exit", () => {
    db.close();
    rmSync(folder, { recursive: true });
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  return db;
}
