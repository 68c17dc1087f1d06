import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { destination, type Logger, pino } from "pino";
import { isLoopback } from "../adapters/http/loopback.js";
import { UsageError } from "../base/usage-error.js";
import type { Config } from "../config/config.js";
import type { Store } from "../store/database.js";
import { deleteRun, prunableRuns } from "../store/prune.js";
import { listTokens } from "../store/tokens.js";
import { createApp } from "./app.js";
import { notify } from "./notify.js";
import { workQueue } from "./queue/queue.js";
import { checkSchedules, startDueRuns } from "./schedules.js";
import { createServices } from "./services.js";
import { webhookUrl } from "./webhook.js";

const DEFAULT_PORT = 4310;
const SCHEDULE_PAUSE_MS = 1000;
const NOTIFY_PAUSE_MS = 2000;
const PRUNE_PAUSE_MS = 3_600_000;
const PAUSE_AFTER_ERROR_MS = 30_000;

export interface ServeOptions {
  store: Store;
  config: Config;
  host?: string;
  /** Absent: 4310, or any free port if that is taken. */
  port?: number;
  /** Logs are JSON lines on standard error. */
  logLevel?: string;
}

export async function serve(options: ServeOptions) {
  const { store, config, host = "127.0.0.1", logLevel = "info" } = options;
  const log = pino({ level: logLevel, timestamp: pino.stdTimeFunctions.isoTime }, destination(2));
  const services = createServices({ store, config, log });
  services.tokensRequired ||= !isLoopback(host);
  if (services.tokensRequired && listTokens(store).every((token) => token.revokedAt)) {
    throw new UsageError(
      `Serving at ${config.service.publicUrl ?? host} needs tokens, and this database has none. ` +
        "Make one with: ledgerdiff token create NAME --role rule",
    );
  }
  checkSchedules(config);
  const webhook = webhookUrl(config);
  const server = createServer(getRequestListener(createApp(services).fetch));
  await listen(server, host, options.port);
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  log.info({ url, tokensRequired: services.tokensRequired }, "listening");
  const stopping = new AbortController();
  const { signal } = stopping;
  const { keepDays, publicUrl = url } = config.service;
  const baseUrl = publicUrl.replace(/\/$/, "");
  const chores = [
    workQueue(services, signal),
    repeat(log, signal, SCHEDULE_PAUSE_MS, () => startDueRuns(services)),
    webhook && repeat(log, signal, NOTIFY_PAUSE_MS, () => notify(services, webhook, baseUrl, new Date(), signal)),
    keepDays &&
      repeat(log, signal, PRUNE_PAUSE_MS, async () => {
        for (const runId of prunableRuns(store, keepDays)) {
          await deleteRun(store, runId, signal);
          log.info({ runId }, "run pruned");
        }
      }),
  ];
  return {
    url,
    /** Runs in progress stop at their checkpoint, and go on at the next start. The store stays open. */
    async close() {
      server.close();
      server.closeAllConnections();
      stopping.abort();
      await Promise.all(chores);
      log.info("stopped");
    },
  };
}

async function listen(server: Server, host: string, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, host), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" && port === undefined) return listen(server, host, 0);
    throw new UsageError(`Can't listen on ${host} (${message}). Choose another --port or --host.`);
  }
}

/** Does a chore now and after each pause, until the signal aborts. A failure is logged and tried again later. */
async function repeat(log: Logger, signal: AbortSignal, pauseMs: number, chore: () => Promise<void>) {
  while (!signal.aborted) {
    let nextMs = pauseMs;
    try {
      await chore();
    } catch (err) {
      if (!signal.aborted) log.error({ err }, "chore failed");
      nextMs = Math.max(pauseMs, PAUSE_AFTER_ERROR_MS);
    }
    await sleep(nextMs, undefined, { signal }).catch(() => {});
  }
}
