import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { UsageError } from "../../base/usage-error.js";
import { isLoopback } from "../http/loopback.js";
import { REPLY_BYTES_MAX } from "../http/post.js";
import type { Transport } from "./sdk.js";

/** undici's own timeouts are off, so that "timeoutMs" may be longer. */
const LIMITS = { maxResponseSize: REPLY_BYTES_MAX, headersTimeout: 0, bodyTimeout: 0 };

/** Reaches a provider, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for it. */
export function dispatcherFor(baseURL: string): Dispatcher {
  const { hostname } = new URL(baseURL);
  // A proxy would look for these on its own machine.
  return isLoopback(hostname) || hostname === "0.0.0.0" ? new Agent(LIMITS) : proxyAgent();
}

export function networkTransport(baseURL: string): Transport {
  const dispatcher = dispatcherFor(baseURL);
  return {
    // A dispatcher works only with the fetch of its own undici. A redirect could hand the case to another host.
    options: { fetch, fetchOptions: { dispatcher, redirect: "manual" } } as unknown as Transport["options"],
    close: () => dispatcher.destroy(),
  };
}

function proxyAgent(): EnvHttpProxyAgent {
  try {
    // Most proxies tunnel only to port 443, so plain HTTP is forwarded.
    return new EnvHttpProxyAgent({ ...LIMITS, proxyTunnel: false });
  } catch {
    // The address is not repeated, since it may hold a password.
    throw new UsageError('HTTPS_PROXY and HTTP_PROXY must each be empty, or an address such as "http://proxy:3128".');
  }
}
