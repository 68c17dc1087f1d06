import * as http from "node:http";
import * as https from "node:https";

export interface RawReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

/** Carries a request to a provider and its whole reply back. */
export interface Wire {
  post(url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<RawReply>;
  /** Also ends the requests in flight. */
  close(): void;
}

const REPLY_BYTES_MAX = 16 * 2 ** 20;

/** Takes far less CPU than `fetch`, and follows no redirect, which could hand the conversation to another host. */
export function httpWire(baseURL: string): Wire {
  const protocol = new URL(baseURL).protocol === "https:" ? https : http;
  const agent = new protocol.Agent({ keepAlive: true });
  return {
    post: (url, headers, body, signal) =>
      new Promise((resolve, reject) => {
        const request = protocol.request(url, { method: "POST", headers, agent }, (response) => {
          const chunks: Buffer[] = [];
          let bytes = 0;
          response.on("data", (chunk: Buffer) => {
            chunks.push(chunk);
            bytes += chunk.length;
            if (bytes > REPLY_BYTES_MAX) request.destroy(new Error("the reply is larger than 16 MB"));
          });
          response.on("error", reject);
          response.on("end", () => {
            resolve({
              status: response.statusCode ?? 0,
              headers: response.headers,
              text: Buffer.concat(chunks).toString(),
            });
          });
        });
        signal.onabort = () => request.destroy(signal.reason);
        request.on("error", reject).end(body);
      }),
    close: () => agent.destroy(),
  };
}
