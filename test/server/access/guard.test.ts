import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { expect, test, vi } from "vitest";
import { signIn, signOut } from "../../../src/server/access/session.js";
import { serve } from "../../../src/server/serve.js";
import { searchRuns } from "../../../src/store/search.js";
import { createToken, revokeToken } from "../../../src/store/tokens.js";
import { ledgerdiff } from "../../support/cli.js";
import { anApp, aProject, aService, bearer, openProject } from "../../support/service.js";

const shared = () => anApp(aProject({ service: { publicUrl: "https://ledgerdiff.example.com" } }));

const isPublic = (path) => /^\/(healthz$|assets\/|sign-in$|sign-out$)/.test(path);
/** Stated apart from the routes, so that a route with the wrong role, or none, fails. */
function roleFor({ method, path }) {
  if (method === "GET") return "read";
  return /^(\/api)?\/(runs(\/:\w+\/(cancel|close))?|uploads)$/.test(path) ? "trigger" : "rule";
}

test("every route refuses a visitor with no token, and admits just the roles that it should", async () => {
  const { app, store } = await shared();
  const tokens = ["read", "trigger", "rule"].map((role) => [role, createToken(store, role, [role])]);
  const routes = app.routes.filter(({ method, path }) => method !== "ALL" && !path.endsWith("*") && !isPublic(path));
  expect(routes.length).toBeGreaterThan(18);
  for (const route of new Map(routes.map((route) => [route.method + route.path, route])).values()) {
    const ask = (headers) => app.request(route.path.replace(/:\w+(\{.*?\})?/g, "1"), { method: route.method, headers });
    const name = `${route.method} ${route.path}`;
    const visitor = await ask({});
    expect(visitor.status === 401 || visitor.headers.get("Location")?.startsWith("/sign-in"), name).toBe(true);
    for (const [role, token] of tokens) {
      const { status } = await ask(bearer(token));
      if (["read", role].includes(roleFor(route))) expect([401, 403, 500], `${name} as ${role}`).not.toContain(status);
      else expect(status, `${name} as ${role}`).toBe(403);
    }
  }
  expect((await app.request("/healthz")).status).toBe(200);
});

test("another site's page can neither start a run nor read one through a name of its own", async () => {
  const { api, store } = await anApp();
  for (const headers of [
    { Origin: "https://other.example" },
    { Origin: "http://localhost:9999" },
    { Origin: "null" },
    { "Sec-Fetch-Site": "same-site" },
  ]) {
    expect((await api("/api/runs", {}, headers)).status).toBe(403);
  }
  expect((await api("http://other.example/api/runs")).status).toBe(403);
  expect((await api("http://127.0.0.1.other.example/api/runs")).status).toBe(403);
  expect(searchRuns(store).items).toEqual([]);
  expect((await api("/api/runs", {}, { Origin: "http://localhost" })).status).toBe(202);
});

test("a request that came through a proxy is not taken for a local one", async () => {
  const { api } = await anApp();
  expect((await api("/api/runs", undefined, { "X-Forwarded-For": "203.0.113.9" })).status).toBe(401);
});

test("a token is stored only as a hash, and stops working once it is revoked or replaced", async () => {
  const { api, store, config } = await shared();
  const first = createToken(store, "ci", ["trigger"]);
  store.$client.pragma("wal_checkpoint(truncate)");
  expect(readFileSync(config.database).includes(first)).toBe(false);
  expect(() => createToken(store, "ci", ["rule"])).toThrow(/exists/);
  expect((await api("/api/runs", undefined, bearer(first))).status).toBe(200);
  revokeToken(store, "ci");
  const second = createToken(store, "ci", ["read"]);
  expect((await api("/api/runs", undefined, bearer(first))).status).toBe(401);
  expect((await api("/api/runs", undefined, bearer(second))).status).toBe(200);
});

test("a session ends on signing out, on revoking its token, and after 14 days", async () => {
  const { api, store, services } = await shared();
  const token = createToken(store, "finance-lead", ["rule"]);
  const door = new Hono()
    .get("/in/:token", (c) => c.json(signIn(services, c, c.req.param("token"))))
    .get("/out", (c) => c.json(signOut(services, c) ?? null));
  const enter = async (secret) => (await door.request(`/in/${secret}`)).headers.get("Set-Cookie");
  const cookieOf = (header) => ({ Cookie: header.split(";")[0] });
  const statusWith = async (header) => (await api("/api/runs", undefined, cookieOf(header))).status;

  expect(await enter("ldt_wrong")).toBeNull();
  const [left, kept] = [await enter(token), await enter(token)];
  expect(kept).toMatch(/HttpOnly; Secure; SameSite=Lax/);
  expect(kept).not.toContain(token);
  await door.request("/out", { headers: cookieOf(left) });
  expect([await statusWith(left), await statusWith(kept)]).toEqual([401, 200]);
  expect((await api("/api/rulings", {}, { ...cookieOf(kept), Origin: "https://other.example" })).status).toBe(403);

  vi.setSystemTime(Date.now() + 15 * 86_400_000);
  expect(await statusWith(kept).finally(() => vi.useRealTimers())).toBe(401);
  revokeToken(store, "finance-lead");
  expect(await statusWith(kept)).toBe(401);
});

async function sessionOf(url, token) {
  const init = { method: "POST", body: new URLSearchParams({ token }), redirect: "manual" };
  return { Cookie: (await fetch(`${url}/sign-in`, init)).headers.get("Set-Cookie").split(";")[0] };
}

test("revoking a token ends its streams and waits, and its sessions', and no other token's", async () => {
  const { url, api, store, folder, write } = await aService();
  const [revoked, kept] = ["ci", "lead"].map((name) => createToken(store, name, ["trigger"]));
  const path = (await api("/api/runs", { comparison: "held" })).headers.get("Location");
  const callers = [bearer(revoked), await sessionOf(url, revoked), bearer(kept)];
  const waits = callers.map((headers) => api(`${path}?waitSeconds=600`, undefined, headers));
  const streams = await Promise.all(callers.map((headers) => fetch(`${url}${path}/events`, { headers })));

  await ledgerdiff(folder, "token", "revoke", "ci");
  for (const place of [0, 1]) {
    expect(await streams[place].text()).toMatch(/^(event: progress\n.*\n\n)+$/);
    expect((await waits[place]).status).toBe(401);
  }
  write("go");
  expect(await streams[2].text()).toContain("event: end");
  expect((await waits[2]).body.verdict).toBe("pass");
});

test.each(["/api/runs", "/api/uploads"])(
  "a body that is still arriving at %s when its token is revoked is refused",
  async (path) => {
    const { app, store } = await shared();
    const headers = { ...bearer(createToken(store, "ci", ["trigger"])), "Content-Length": "2" };
    const pull = (controller) => {
      revokeToken(store, "ci");
      controller.enqueue(Buffer.from("{}"));
      controller.close();
    };
    const body = new ReadableStream({ pull }, { highWaterMark: 0 });
    expect((await app.request(path, { method: "POST", headers, body, duplex: "half" })).status).toBe(401);
    expect(searchRuns(store).items).toEqual([]);
  },
);

test("a token for branches can't start or cancel a run of the main branch", async () => {
  // Nothing works this app's queue, so the address is never called.
  const urls = { staging: "http://127.0.0.1:1/pr-4" };
  const { api, store } = await anApp(
    aProject({
      agents: { staging: { role: "cancellation", url: "http://127.0.0.1:1/staging" } },
      comparisons: { default: { agents: ["old", "staging"] } },
      service: { previews: { staging: [urls.staging] } },
    }),
  );
  const branches = bearer(createToken(store, "pull-requests", ["trigger"], true));
  expect((await api("/api/runs", { branch: "main" }, branches)).status).toBe(403);
  expect(searchRuns(store).items).toEqual([]);
  expect((await api("/api/runs", { pullRequest: 4, urls }, branches)).status).toBe(202);
  const main = await api("/api/runs", {}, bearer(createToken(store, "ci", ["trigger"])));
  expect((await api(`/api/runs/${main.body.run.id}/cancel`, "", branches)).status).toBe(403);
});

test("the service won't listen beyond loopback until there is a token", async () => {
  await expect(serve({ ...(await openProject()), host: "0.0.0.0", port: 0 })).rejects.toThrow(/needs tokens/);
});
