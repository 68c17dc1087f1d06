import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "vitest";
import { worldTools } from "../../src/world/tools.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";

const post = (url, body) => fetch(url, { method: "POST", body });

async function play(handler, calls = [aCall()]) {
  const settings = { tools: true, world: { keeps: [] }, timeoutMs: 60_000 };
  return (await opened(aSpec({ kind: "function", handler }, settings))).run(calls);
}

test("the official MCP client lists every tool, and each case sees only its own world", async () => {
  const seen = {};
  const observations = await play(
    async (_, { mcpUrl }) => {
      const client = new Client({ name: "test", version: "1" });
      await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl)));
      seen.tools = (await client.listTools()).tools;
      seen.refusal = await client.callTool({ name: "create_charge", arguments: { amount: 29.99 } });
      const { content } = await client.callTool({ name: "get_subscription" });
      const entries = [{ account: "unused_time_credit", debit: JSON.parse(content[0].text).plan.unitAmount / 3 }];
      await client.callTool({ name: "post_entries", arguments: { idempotencyKey: "same", entries } });
      await client.close();
    },
    [aCall("a", 300), aCall("b", 600)],
  );
  expect(observations.map(resultOf)).toEqual([100, 200]);
  expect(seen.tools.map(({ name }) => name)).toEqual(worldTools.map(({ name }) => name));
  expect(seen.tools.find(({ name }) => name === "post_entries").inputSchema.required).toEqual(["entries"]);
  expect(seen.refusal.isError).toBe(true);
  expect(JSON.parse(seen.refusal.content[0].text).error).toMatchObject({ status: 400, code: "invalid_input" });
});

test("an address is on loopback, and works only until its message is answered", async () => {
  let kept = [];
  const statuses = [];
  await play(async (_, { toolsUrl, mcpUrl }) => {
    kept = [`${toolsUrl}/get_subscription`, mcpUrl];
    statuses.push((await post(kept[0])).status, (await post(kept[0].replace(/[\w-]{36}/, "other"))).status);
  });
  for (const url of kept) statuses.push((await post(url)).status);
  expect(kept[0]).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{36}\/\d+\/tools\//);
  expect(statuses).toEqual([200, 404, 404, 404]);
});

test("a wrong tool call over HTTP is told what is wrong, and posts nothing", async () => {
  const errors = [];
  const [observation] = await play(async (_, { toolsUrl }) => {
    const wrong = [
      ["post_entry", "{}"],
      ["constructor", "{}"],
      ["post_entries", "entries=1"],
      ["post_entries", " ".repeat(5e6)],
    ];
    for (const [name, body] of wrong) errors.push((await (await post(`${toolsUrl}/${name}`, body)).json()).error);
    errors.push((await (await fetch(`${toolsUrl}/post_entries`)).json()).error);
  });
  expect(errors.map(({ status }) => status)).toEqual([404, 404, 400, 413, 405]);
  expect(errors[0].message).toContain("post_entries");
  expect(observation.entries).toEqual([]);
});
