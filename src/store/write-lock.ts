import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "./database.js";

const POLL_MS = 10;

/**
 * SQLite waits for another process's write by blocking the thread, which in the service would stall every reader.
 * This waits without blocking, so that the write that follows almost never has to.
 */
export async function untilWritable({ $client: client }: Store): Promise<void> {
  const waitMs = client.pragma("busy_timeout", { simple: true }) as number;
  for (const deadline = Date.now() + waitMs; Date.now() < deadline; await sleep(POLL_MS)) {
    client.pragma("busy_timeout = 0");
    try {
      client.exec("begin immediate; rollback");
      return;
    } catch (error) {
      if (!(error as { code?: string }).code?.startsWith("SQLITE_BUSY")) throw error;
    } finally {
      client.pragma(`busy_timeout = ${waitMs}`);
    }
  }
}
