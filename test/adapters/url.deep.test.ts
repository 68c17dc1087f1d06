import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../../src/base/usage-error.js";
import { aCall, aSpec, listening, opened, resultOf } from "../support/agents.js";
import { conductOver } from "./fixtures/connections.js";

const credit = JSON.stringify({ entries: [{ account: "unused_time_credit", debit: 3000 }] });

async function agentAt(handle, connection = {}) {
  return opened(aSpec({ kind: "url", url: (await listening(handle)).url, ...connection }));
}

test("each status means what the contract says", async () => {
  const agent = await agentAt((response, { request }) => {
    const status = Number(request.customer.id);
    response.writeHead(status, { "retry-after": "2" }).end(status === 200 ? credit : "Sorry");
  });
  await agent.run([aCall("200")]);
  const statuses = ["200", "500", "422", "404", "501", "429", "502", "503", "504", "401"];
  const observations = await agent.run(statuses.map((status) => aCall(status)));
  expect(observations.map(resultOf)).toEqual([
    3000,
    "crash",
    "crash",
    "crash",
    "unsupported",
    ...Array(5).fill("unavailable"),
  ]);
  expect(observations[1].message).toBe("HTTP 500 Internal Server Error: 'Sorry'");
  expect(observations[5].retryAfterMs).toBe(2000);
  expect(observations.filter((one) => one.fatal)).toEqual([observations.at(-1)]);
});

test("an error's own kind outranks the status", async () => {
  const error = { kind: "unsupported", message: "No yearly plans" };
  const agent = await agentAt((response) => response.writeHead(400).end(JSON.stringify({ error })));
  expect(await agent.run([aCall()])).toMatchObject([{ outcome: "unsupported", message: "No yearly plans" }]);
});

test.each([
  [404, 'Set "url" to the route that takes the POST.'],
  [401, 'Check the credentials that "headersEnv" names.'],
  [308, `Set "url" to '/prorate/'.`],
])("a %i from a server that has never answered is wrong wiring", async (status, fix) => {
  const running = (await agentAt((response) => response.writeHead(status, { location: "/prorate/" }).end())).run([
    aCall(),
  ]);
  await expect(running).rejects.toThrow(UsageError);
  await expect(running).rejects.toThrow(fix);
});

test("a refused or dropped connection is an outage, and the request is not sent again", async () => {
  let requests = 0;
  const { server, url } = await listening((response) => ++requests && response.destroy());
  const agent = await opened(aSpec({ kind: "url", url: `${url}?key=secret-in-query` }));
  expect((await agent.run([aCall()])).map(resultOf)).toEqual(["unavailable"]);
  expect(requests).toBe(1);
  await once(server.close(), "close");
  const [refused] = await agent.run([aCall()]);
  expect(refused.message).toContain(`No reply from ${url}: connect ECONNREFUSED`);
});

test("a header comes from the environment, and is hidden when the server repeats it", async () => {
  const connection = { headersEnv: { Authorization: "BILLING_TOKEN" } };
  await expect(agentAt(() => {}, connection)).rejects.toThrow("comes from BILLING_TOKEN, which is not set");
  vi.stubEnv("BILLING_TOKEN", "Bearer tok_0123456789");
  onTestFinished(() => void vi.unstubAllEnvs());
  const agent = await agentAt(
    (response, _, { headers }) => response.writeHead(500).end(headers.authorization),
    connection,
  );
  expect((await agent.run([aCall()]))[0].message).toBe("HTTP 500 Internal Server Error: 'Bearer [hidden]'");
});

test("a reply that is too long or is not JSON is a fault that says so", async () => {
  const agent = await agentAt((response, { request }) => response.end(request.customer.id), { replyBytesMax: 100 });
  const [long, page] = await agent.run([aCall("x".repeat(101)), aCall("<html>")]);
  expect(long).toMatchObject({ fault: "reply", message: expect.stringContaining("over 100 bytes") });
  expect(page).toMatchObject({ fault: "reply", message: "The reply is not JSON: '<html>'." });
});

test("a server still busy with an abandoned request does not make the next call a timeout", async () => {
  const agent = await conductOver("url", { timeoutMs: 300 });
  await agent.run([aCall()]);
  const observations = await agent.run([aCall("tooSlow"), aCall("late", 300), aCall("late", 600)]);
  expect(observations.map(resultOf)).toEqual(["timeout", 100, 200]);
});

test("a server that stops answering for good is an outage, not a fault of the cases that follow", async () => {
  let answering = true;
  const { url } = await listening((response) => answering && response.end(credit));
  const agent = await opened(aSpec({ kind: "url", url }, { timeoutMs: 200 }));
  await agent.run([aCall()]);
  answering = false;
  expect((await agent.run([aCall("a"), aCall("b")])).map(resultOf)).toEqual(["unavailable", "unavailable"]);
});

test("a secret is hidden however the server escapes it, and so is a password in the address", async () => {
  vi.stubEnv("BILLING_TOKEN", "abc/def+ghi=");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { url } = await listening((response, _, { headers }) => {
    const escaped = headers["x-key"].replace("/", "\\/").replace("+", "\\u002B");
    const message = `${escaped} ${encodeURIComponent(headers["x-key"])} ${headers.authorization}`;
    response.writeHead(500).end(`{"error":{"kind":"fault","message":"${message}"}}`);
  });
  const connection = {
    kind: "url",
    url: url.replace("//", "//ci:p%40ssword@"),
    headersEnv: { "x-key": "BILLING_TOKEN" },
  };
  const [{ message }] = await (await opened(aSpec(connection))).run([aCall()]);
  expect(message).toBe("[hidden] [hidden] Basic [hidden]");
});

test("a server that has never answered is given up on, not waited for on every call", async () => {
  const { url } = await listening(() => {});
  const agent = await opened(aSpec({ kind: "url", url }, { timeoutMs: 200 }));
  const observations = await agent.run(Array.from({ length: 16 }, () => aCall()));
  expect(observations.filter(({ fatal }) => fatal).length).toBeGreaterThanOrEqual(13);
});

test("a stateful service that turns away each first try sees one attemptId for each pass, and posts once", async () => {
  const seen = [];
  const { url } = await listening(async (response, { context: { attemptId, toolsUrl } }) => {
    const isFirst = !seen.includes(attemptId);
    seen.push(attemptId);
    if (isFirst) return response.writeHead(503).end();
    await fetch(`${toolsUrl}/post_entries`, { method: "POST", body: credit });
    response.end("{}");
  });
  const agent = await opened(aSpec({ kind: "url", url }, { stateful: true }));
  const call = { ...aCall(), attemptId: "at", schedule: { faults: [] } };
  const observations = [...(await agent.run([call])), ...(await agent.run([call]))];
  expect(observations.map(resultOf)).toEqual(["unavailable", 3000]);
  expect(observations[1].trace.state.entries).toMatchObject([{ debit: 3000 }]);
  expect(seen).toEqual(["at", "at", "at-c_example", "at-faults", "at-faults"]);
});
