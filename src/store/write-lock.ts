import { retry } from "../base/retry.js";
import type { Store } from "./database.js";

const POLL_MS = 10;

/**
 * SQLite waits for another process's write by blocking the thread, which in the service would stall every reader.
 * This waits without blocking, so that the write that follows almost never has to.
 */
export async function untilWritable({ $client: client }: Store): Promise<void> {
  const waitMs = client.pragma("busy_timeout", { simple: true }) as number;
  function isBusy(): boolean {
    client.pragma("busy_timeout = 0");
    try {
      client.exec("begin immediate; rollback");
      return false;
    } catch (error) {
      if ((error as { code?: string }).code?.startsWith("SQLITE_BUSY")) return true;
      throw error;
    } finally {
      client.pragma(`busy_timeout = ${waitMs}`);
    }
  }
  await retry(isBusy, { while: (busy) => busy, minTimeout: POLL_MS, factor: 1, maxRetryTime: waitMs });
}
