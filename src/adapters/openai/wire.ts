import { type HttpReply, poolFor, post } from "../http/post.js";

/** Carries a request to a provider and its whole reply back. */
export interface Wire {
  post(url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<HttpReply>;
  /** Also ends the requests in flight. */
  close(): void;
}

export function httpWire(baseURL: string): Wire {
  const agent = poolFor(new URL(baseURL));
  return {
    post(url, headers, body, signal) {
      const { request, reply } = post(new URL(url), { headers, agent }, body);
      signal.onabort = () => request.destroy(signal.reason);
      return reply;
    },
    close: () => agent.destroy(),
  };
}
