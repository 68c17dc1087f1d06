import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export const isLoopback = (hostname: string) => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);

/** Serves on 127.0.0.1 only. Port 0 takes any free one. */
export async function serveOnLoopback(listener: RequestListener, port = 0) {
  const server = createServer(listener);
  // A client that reuses a connection just as it is closed would meet a failure that no schedule holds.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Undefined for a body that is too long. That is still read to its end, so that its sender can be told. */
export async function readBody(request: IncomingMessage, bytesMax: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= bytesMax) chunks.push(chunk);
  }
  return bytes > bytesMax ? undefined : Buffer.concat(chunks).toString();
}
