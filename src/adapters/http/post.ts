import http from "node:http";
import https from "node:https";

export const REPLY_BYTES_MAX = 16 * 1024 * 1024;

export interface HttpReply {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

export class TooLarge extends Error {}

const decoder = new TextDecoder();
const moduleFor = (url: URL) => (url.protocol === "https:" ? https : http);

/** Kept-alive connections for addresses of this protocol. Destroying it ends their requests. */
export const poolFor = (url: URL, maxSockets?: number) => new (moduleFor(url).Agent)({ keepAlive: true, maxSockets });

/**
 * Sends one request, once, and reads its whole reply. It takes far less CPU than `fetch`, and follows no redirect,
 * which could hand the headers and the body to another host.
 */
export function post(url: URL, options: http.RequestOptions, body: string, bytesMax = REPLY_BYTES_MAX) {
  const request = moduleFor(url).request(url, { method: "POST", ...options });
  const reply = new Promise<HttpReply>((resolve, reject) => {
    request.on("error", reject).on("response", (response) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on("error", reject).on("data", (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes <= bytesMax) return void chunks.push(chunk);
        reject(new TooLarge(`the reply is over ${bytesMax} bytes`));
        response.destroy();
      });
      response.on("end", () => {
        const text = decoder.decode(Buffer.concat(chunks));
        resolve({ status: response.statusCode ?? 0, headers: response.headers, text });
      });
    });
  });
  request.end(body);
  return { request, reply };
}

/** Retry-After is a number of seconds or a date. Model providers add a finer header of their own. */
export function retryAfterMsOf(headers: http.IncomingHttpHeaders): number | undefined {
  const { "retry-after-ms": ms, "retry-after": after = "" } = headers;
  const waitMs = [Number(ms), Number(after || undefined) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
  return waitMs && Math.max(0, waitMs);
}
