import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ByteWriter } from "../../src/store/bytes.js";
import { inShell, ledgerdiff, repository } from "../support/cli.js";
import { agentSource, aProject, spawnService } from "../support/service.js";

const SMALL_HEAP = "export NODE_OPTIONS=--max-old-space-size=512";
const empties = (count) => `[${"{},".repeat(count)}{}]`;
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
const aBundle = () =>
  JSON.parse(gunzipSync(readFileSync(join(repository, "test/released/samples/shard-1.json.gz"))).toString());

function bundleWithChunk(numbers, json) {
  const header = Buffer.from([1, 0, 0, 0, 0]);
  header.writeUInt32LE(numbers.length, 1);
  const data = Buffer.concat([header, numbers, deflateRawSync(json)]).toString("base64");
  return gzipSync(JSON.stringify({ ...aBundle(), chunks: [{ first: 0, count: 1, data }] }));
}

function endlessEntries() {
  const writer = new ByteWriter();
  // One case, which is in the JSON, and one trial of one agent.
  for (const number of [1, 0, 1, 1, 20_000_000]) writer.whole(number);
  return Buffer.concat([writer.written(), Buffer.alloc(60_000_000)]);
}

const MANY = /over 10 million lists and objects/;
const DEEP = /nested over 200 levels deep/;
const [merge, cases, policy, baseline] = ["merge", "run --cases-file", "run --policy", "run --baseline"];

test.each([
  ["a bundle of 30 million objects", merge, () => gzipSync(empties(3e7)), MANY],
  ["a bundle of 3 million empty chunks", merge, () => gzipSync(`{"chunks":${empties(3e6)}}`), /format is missing/],
  ["a chunk of 20 million objects", merge, () => bundleWithChunk(Buffer.from([0]), empties(2e7)), MANY],
  ["a chunk of 20 million entries", merge, () => bundleWithChunk(endlessEntries(), '[["cash"],[{}]]'), MANY],
  ["a deep chunk", merge, () => bundleWithChunk(Buffer.from([0]), nested(1e5)), DEEP],
  ["a cases file of 20 million objects", cases, () => empties(2e7), MANY],
  ["a cases file of 8 million objects", cases, () => empties(8e6), /needs more memory .*old-space-size=\d+/],
  ["a cases file of 3 million objects", cases, () => empties(3e6), /case 1: customer is missing/],
  ["a case with 3 million earlier plans", cases, () => `{"history":${empties(3e6)}}\n`, /line 1: customer is missing/],
  ["a policy file of 3 million empty rulings", policy, () => `{"rulings":${empties(3e6)}}`, /rulings\[0\]/],
  ["a policy file of 60 million numbers", policy, () => `[${"0,".repeat(6e7)}0]`, /needs more memory/],
  ["a baseline of 3 million empty findings", baseline, () => `{"findings":${empties(3e6)}}`, /findings\[0\]\.id/],
  ["a deep baseline", baseline, () => `{"findings":[{"example":${nested(1e5)}}]}`, DEEP],
  ["a deep incident", "pin --reason why --file", () => `{"expected":${nested(1e5)}}`, DEEP],
  ["a configuration with deep options", "run --config", () => `{"agents":{"a":{"options":${nested(1e5)}}}}`, DEEP],
])("%s is refused within a small heap", async (_, command, content, message) => {
  const folder = aProject({ files: { "input.json": content() } });
  const { code, stderr } = await inShell(folder, `${SMALL_HEAP}; exec "$@"`, ...command.split(" "), "input.json");
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(message) });
  expect(stderr).toContain("input.json");
});

test("an upload of 30 million objects gets 400, and the service goes on", async () => {
  const { api } = await spawnService(aProject(), { prefix: SMALL_HEAP });
  const refused = await api("/api/uploads", gzipSync(empties(3e7)), { "Content-Type": "application/gzip" });
  expect(refused).toMatchObject({ status: 400, body: { detail: expect.stringMatching(MANY) } });
  expect(await api("/api/runs", nested(1e4))).toMatchObject({
    status: 400,
    body: { detail: expect.stringMatching(DEEP) },
  });
});

test("a script's options that contain themselves are refused", async () => {
  const script = `const options = {};
options.self = options;
const agent = { role: "cancellation", module: "./old.mjs" };
export default { agents: { old: { ...agent, options }, twin: agent } };`;
  expect(await ledgerdiff(aProject({ files: { "own.mjs": script } }), "run", "--config", "own.mjs")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("agents.old.options is nested over 100 levels deep, or contains itself"),
  });
});

test.each([100, 101])("a run whose agent posts a field %i levels deep can be read back", async (levels) => {
  const first = `return [{ account: "cash", debit: 1, credit: 0, memo: ${nested(levels)} }];`;
  const folder = aProject({ files: { "new.mjs": agentSource({ first }) } });
  const { json } = await ledgerdiff(folder, "run", "--json", "--report", "report.json", "--bundle", "run.gz");
  expect(JSON.stringify(json.findings).includes("at most 100 levels")).toBe(levels > 100);
  const merged = await ledgerdiff(folder, "merge", "run.gz", "--baseline", "report.json", "--json");
  expect(merged.json.totals).toEqual(json.totals);
});
