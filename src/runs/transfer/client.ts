import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../ledger/usage-error.js";
import type { Report } from "../../observations/report.js";

const TOKEN_VARIABLE = "LEDGERDIFF_TOKEN";
const RETRIED_STATUSES = [429, 502, 503, 504];
const REQUEST_TIMEOUT_MS = 600_000;
const RETRY_DELAY_MS_MAX = 5000;
/** A service that has never answered is probably a wrong address; one that has is probably restarting. */
const PATIENCE_MS = { stranger: 3000, known: 300_000 };

interface CallOptions {
  body?: string | Uint8Array<ArrayBuffer>;
  headers?: Record<string, string>;
}

export interface Client {
  /** A GET, or a POST if there is a body. Every POST that we make is safe to repeat, so outages are retried. */
  call<T>(path: string, options?: CallOptions): Promise<T>;
  untilEnded(report: Report, onProgress?: (report: Report) => void): Promise<Report>;
  linkTo(report: Report): string;
}

export function createClient(address: string, signal?: AbortSignal, as: keyof typeof PATIENCE_MS = "stranger"): Client {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new UsageError(
      `Give the service's address in the form https://ledgerdiff.example.com, and its token in ${TOKEN_VARIABLE}.`,
    );
  }
  const base = url.origin + url.pathname.replace(/\/$/, "");
  const token = process.env[TOKEN_VARIABLE]?.trim();
  if (token && !/^[\w-]+$/.test(token)) throw new UsageError(`${TOKEN_VARIABLE} holds something other than a token.`);
  let patienceMs = PATIENCE_MS[as];

  async function attempt(path: string, { body, headers }: CallOptions): Promise<{ status: number; text: string }> {
    try {
      const response = await fetch(base + path, {
        method: body === undefined ? "GET" : "POST",
        body,
        headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...headers },
        redirect: "manual",
        signal: AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]),
      });
      patienceMs = PATIENCE_MS.known;
      return { status: response.status, text: await response.text() };
    } catch (error) {
      signal?.throwIfAborted();
      const { cause, message } = error as Error & { cause?: Error };
      return { status: 0, text: cause?.message || message };
    }
  }

  async function call<T>(path: string, options: CallOptions = {}): Promise<T> {
    for (let waitedMs = 0, delayMs = 200; ; waitedMs += delayMs, delayMs = Math.min(2 * delayMs, RETRY_DELAY_MS_MAX)) {
      const { status, text } = await attempt(path, options);
      const retried = status === 0 || RETRIED_STATUSES.includes(status);
      if (!retried || waitedMs >= patienceMs) return readReply(base, status, text) as T;
      await sleep(delayMs, undefined, { signal });
    }
  }

  return {
    call,
    async untilEnded(first, onProgress) {
      let report = first;
      while (report.run.status === "queued" || report.run.status === "running") {
        onProgress?.(report);
        report = await call<Report>(`/api/runs/${encodeURIComponent(report.run.id)}?waitSeconds=2`);
      }
      return report;
    },
    linkTo: (report) => `${base}/runs/${encodeURIComponent(report.run.id)}`,
  };
}

function readReply(base: string, status: number, text: string): unknown {
  if (status === 0)
    throw new UsageError(`Can't reach ${base}: ${text}. Check the address, and that the service is up.`);
  let reply: { detail?: string };
  try {
    reply = JSON.parse(text);
  } catch {
    throw new UsageError(`${base} answered ${status}, but not as a ledgerdiff service does. Check the address.`);
  }
  if (status < 300) return reply;
  const hint = status === 401 ? ` On the command line, the token goes in ${TOKEN_VARIABLE}.` : "";
  throw new UsageError(`${base} answered ${status}: ${reply?.detail ?? "no reason given."}${hint}`);
}
