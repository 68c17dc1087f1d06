import { setMaxListeners } from "node:events";
import http from "node:http";
import https from "node:https";
import { InFlight } from "../in-flight.js";
import type { Lost } from "../supervise.js";

const CONNECT_MS_MAX = 10_000;
/** A server that closes every connection is usually a simple one, whose queue for new connections holds five. */
const SOCKETS_UNTIL_KEPT_ALIVE = 4;

export type Exchange =
  | { kind: "response"; status: number; headers: http.IncomingHttpHeaders; text: string }
  | { kind: "too-large" }
  | { kind: "failed"; reason: string };

export interface ClientSettings {
  timeoutMs: number;
  replyBytesMax: number;
  /** Set by the user, and then not second-guessed. */
  concurrency: number | undefined;
}

/** Kept-alive connections, dropped together once a request stalls. It never follows a redirect or repeats a request. */
export class HttpClient extends InFlight {
  private readonly pools: Record<"http:" | "https:", http.Agent>;
  private readonly dropped = new AbortController();

  constructor(private readonly settings: ClientSettings) {
    super(settings.timeoutMs);
    const pool = { keepAlive: true, maxSockets: settings.concurrency ? Infinity : SOCKETS_UNTIL_KEPT_ALIVE };
    this.pools = { "http:": new http.Agent(pool), "https:": new https.Agent(pool) };
    setMaxListeners(0, this.dropped.signal);
  }

  post(url: URL, headers: Record<string, string>, body: string): Promise<Exchange | Lost> {
    const { timeoutMs, replyBytesMax } = this.settings;
    const secure = url.protocol === "https:";
    const agent = this.pools[secure ? "https:" : "http:"];
    const exchange = new Promise<Exchange>((resolve) => {
      const fail = (error: NodeJS.ErrnoException) =>
        resolve({ kind: "failed", reason: error.message || `${error.code}` });
      const options = { method: "POST", agent, headers, signal: this.dropped.signal };
      const request = (secure ? https : http).request(url, options, (response) => {
        if (request.reusedSocket) agent.maxSockets = Infinity;
        const chunks: Buffer[] = [];
        let bytes = 0;
        response.on("error", fail).on("data", (chunk: Buffer) => {
          bytes += chunk.length;
          if (bytes <= replyBytesMax) return void chunks.push(chunk);
          resolve({ kind: "too-large" });
          response.destroy();
        });
        response.on("end", () => {
          const text = new TextDecoder().decode(Buffer.concat(chunks));
          resolve({ kind: "response", status: response.statusCode ?? 0, headers: response.headers, text });
        });
      });
      request.on("error", fail).on("socket", (socket) => {
        if (!socket.connecting) return;
        // A host that drops packets is an outage, so this must fire before the watchdog can blame the case.
        const waitMs = Math.min(CONNECT_MS_MAX, timeoutMs * 0.9);
        const timer = setTimeout(() => request.destroy(new Error(`no connection within ${waitMs} ms`)), waitMs);
        for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
      });
      request.end(body);
    });
    return this.track(exchange);
  }

  override async close(): Promise<void> {
    await super.close();
    this.dropped.abort();
    for (const pool of Object.values(this.pools)) pool.destroy();
  }
}
