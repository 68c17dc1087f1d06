import dns from "node:dns";
import { request as forward } from "node:http";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { serveOnLoopback } from "../../../src/adapters/http/loopback.js";
import asker from "../proxy/fixtures/asker.mjs";
import { anAgent } from "../proxy/proxied.js";
import { aModel, aProvider, creditOf, saying, sound } from "./provider.js";

const KEY = "sk-test-0123456789";

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined);
  }
  // Every name leads to this machine, so no request can leave it.
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((_, ...rest) => lookup("127.0.0.1", ...rest));
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** Forwards plain HTTP to the same port on loopback, and refuses every tunnel. */
async function aProxy() {
  const seen = [];
  const { server, origin } = await serveOnLoopback((request, response) => {
    const { method, url, headers } = request;
    seen.push({ url, headers });
    const { port, pathname: path } = new URL(url);
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request.pipe(forward({ host: "127.0.0.1", port, path, method, headers }, relay));
  });
  server.on("connect", ({ url, headers }, socket) => {
    seen.push({ url, headers });
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  onTestFinished(() => server.close().closeAllConnections());
  return { origin, seen };
}

const at = async (host) => (await aProvider(sound)).baseURL.replace("127.0.0.1", host);
const ask = async (settings) => (await aModel(settings))();

test("a conversation goes through HTTP_PROXY, with the proxy's password", async () => {
  const [{ origin, seen }, baseURL] = [await aProxy(), await at("models.test")];
  vi.stubEnv("HTTP_PROXY", origin.replace("//", "//user:hunter2@"));
  expect(await ask({ baseURL })).toMatchObject({ entries: creditOf(3000) });
  const headers = { "proxy-authorization": `Basic ${btoa("user:hunter2")}` };
  expect(seen).toMatchObject(Array(3).fill({ url: `${baseURL}/chat/completions`, headers }));
});

test("so do the requests of an agent with its own loop", async () => {
  const { origin, seen } = await aProxy();
  const baseURL = (await aProvider([saying("3000")])).baseURL.replace("127.0.0.1", "models.test");
  vi.stubEnv("HTTP_PROXY", origin);
  const { amounts } = await (await anAgent({ function: asker, modelProxy: { baseURL } }))();
  expect([amounts.credit, seen[0].url]).toEqual([3000, `${baseURL}/chat/completions`]);
});

test("HTTPS_PROXY is asked for a tunnel without seeing the key, and its refusal stops the agent", async () => {
  const { origin, seen } = await aProxy();
  vi.stubEnv("HTTPS_PROXY", origin);
  vi.stubEnv("MY_KEY", KEY);
  const baseURL = (await at("models.test")).replace("http:", "https:");
  expect(await ask({ baseURL, apiKeyEnv: "MY_KEY" })).toMatchObject({
    outcome: "unavailable",
    fatal: true,
    message: expect.stringContaining("Proxy response (403)"),
  });
  expect(seen[0].url).toBe(new URL(baseURL).host);
  expect(JSON.stringify(seen)).not.toContain(KEY);
});

test.each(["models.test", "127.0.0.1", "localhost"])(
  "%s is reached directly, under NO_PROXY=models.test",
  async (host) => {
    const { origin, seen } = await aProxy();
    vi.stubEnv("HTTP_PROXY", origin);
    vi.stubEnv("NO_PROXY", "models.test");
    expect(await ask({ baseURL: await at(host) })).toMatchObject({ entries: creditOf(3000) });
    expect(seen).toEqual([]);
  },
);

test("a proxy's address that can't be read is a usage error that doesn't repeat it", async () => {
  vi.stubEnv("HTTPS_PROXY", "user:hunter2@proxy.test:3128");
  const { name, message } = await aModel({ baseURL: await at("models.test") }).catch((error) => error);
  expect([name, message]).toEqual(["UsageError", expect.stringContaining("HTTPS_PROXY")]);
  expect(message).not.toContain("hunter2");
});
