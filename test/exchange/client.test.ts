import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/exchange/client.js";
import { createRunToSend } from "../../src/exchange/deliver.js";
import { mergePublished } from "../../src/exchange/merge.js";
import { sampling } from "../server/sampling.js";
import { aProject, aService, openProject } from "../support/service.js";

async function anotherServer() {
  const reply = { status: 200, body: "" };
  const server = createServer((_, response) => response.writeHead(reply.status).end(reply.body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { reply, url: `http://127.0.0.1:${server.address().port}` };
}

test("whatever answers at a mistaken address, the error says to check it", async () => {
  const { store, config } = await openProject();
  const { reply, url } = await anotherServer();
  const bodies = fc.oneof(fc.json(), fc.string(), fc.constantFrom('{"run":{}}', '{"rulings":[null]}'));
  const isRefused = async (body) => {
    reply.body = body;
    const named = { comparison: "default", runKey: "k" };
    await expect(createRunToSend(store, config, { commit: "a", branch: "b" }, { publish: url })).rejects.toThrow(
      /Check the address/,
    );
    await expect(mergePublished(url, named, {})).rejects.toThrow(/Check the address/);
  };
  await fc.assert(fc.asyncProperty(bodies, isRefused), sampling(30));
});

test("an upload that a proxy finds too large says so", async () => {
  const { reply, url } = await anotherServer();
  Object.assign(reply, { status: 413, body: "<h1>Request Entity Too Large</h1>" });
  await expect(createClient(url).call("/api/uploads", { body: "x" })).rejects.toThrow(/proxy.*limit/);
});

test("a large upload that is refused before it has been read gets its reason, not a broken connection", async () => {
  const body = Buffer.alloc(2 ** 23);
  const { url } = await aService(aProject({ service: { limits: { uploadMegabytesMax: 1 } } }));
  await expect(createClient(url).call("/api/uploads", { body })).rejects.toThrow(/413.*uploadMegabytesMax/);
});
