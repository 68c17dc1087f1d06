import { setMaxListeners } from "node:events";
import type { Agent } from "node:http";
import { type HttpReply, poolFor, post } from "../http/post.js";
import { InFlight } from "../in-flight.js";
import type { Lost } from "../link.js";

const CONNECT_MS_MAX = 10_000;
/** A server that closes every connection is usually a simple one, whose queue for new connections holds five. */
const SOCKETS_UNTIL_KEPT_ALIVE = 4;

export interface ClientSettings {
  timeoutMs: number;
  replyBytesMax: number | undefined;
  /** Set by the user, and then not second-guessed. */
  concurrency: number | undefined;
}

/** Kept-alive connections, dropped together once a request stalls. */
export class HttpClient extends InFlight {
  private readonly pools = new Map<string, Agent>();
  private readonly dropped = new AbortController();

  constructor(private readonly settings: ClientSettings) {
    super(settings.timeoutMs);
    setMaxListeners(0, this.dropped.signal);
  }

  /** Gives the error when no whole reply came. */
  post(url: URL, headers: Record<string, string>, body: string): Promise<HttpReply | NodeJS.ErrnoException | Lost> {
    const { timeoutMs, replyBytesMax, concurrency } = this.settings;
    const agent = this.pools.get(url.protocol) ?? poolFor(url, concurrency ? Infinity : SOCKETS_UNTIL_KEPT_ALIVE);
    this.pools.set(url.protocol, agent);
    const { request, reply } = post(url, { agent, headers, signal: this.dropped.signal }, body, replyBytesMax);
    request.on("response", () => {
      if (request.reusedSocket) agent.maxSockets = Infinity;
    });
    request.on("socket", (socket) => {
      if (!socket.connecting) return;
      // A host that drops packets is an outage, so this must fire before the watchdog can blame the case.
      const waitMs = Math.min(CONNECT_MS_MAX, timeoutMs * 0.9);
      const timer = setTimeout(() => request.destroy(new Error(`no connection within ${waitMs} ms`)), waitMs);
      for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
    });
    return this.track(reply.catch((error: Error) => error));
  }

  override async close(): Promise<void> {
    await super.close();
    this.dropped.abort();
    for (const pool of this.pools.values()) pool.destroy();
  }
}
