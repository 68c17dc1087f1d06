import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadConfig } from "../../../src/config/load.js";
import { packBundle } from "../../../src/exchange/bundle.js";
import { readBundle } from "../../../src/exchange/read-bundle.js";
import { createRun } from "../../../src/runs/create-run.js";
import { executeRun } from "../../../src/runs/execute.js";
import { previewRuling } from "../../../src/runs/triage/preview.js";
import { draftRuling } from "../../../src/runs/triage/rule.js";
import { problemOf } from "../../../src/server/problem.js";
import { receiveBundle } from "../../../src/server/queue/receive.js";
import { closeStore, openStore } from "../../../src/store/database.js";
import { packChunk, unpackChunk } from "../../../src/store/pack.js";
import { folderWith, repository } from "../../support/cli.js";
import { anApp } from "../../support/service.js";
import { sampling } from "../sampling.js";

const principal = { name: "ci", roles: ["trigger"], authenticated: true, branchesOnly: false };
const oddValues = [undefined, null, true, -1, 0, 0.5, 1e308, "", "constructor", "<b>", [], [null], {}, { kind: "x" }];

/** The service, and a bundle as another machine would send it, with its chunks unpacked. */
async function aServiceAndBundle(comparison) {
  const written = readFileSync(join(repository, "ledgerdiff.config.json"), "utf8");
  const folder = folderWith({ "ledgerdiff.config.json": written.replaceAll('"./', `"${repository}`) });
  const [config, runner] = [await loadConfig(join(repository, "ledgerdiff.config.json")), openStore(":memory:")];
  const runId = createRun(runner, config, { comparison, cases: 8, seed: 1 });
  const { findings } = await executeRun(runner, config, runId);
  const bundle = JSON.parse(gunzipSync(packBundle(runner, config.comparisons[comparison], runId)).toString());
  closeStore(runner);
  for (const chunk of bundle.chunks) chunk.data = unpackChunk(Buffer.from(chunk.data, "base64"));

  const service = await anApp(folder);
  const run = `/runs/${runId}`;
  const paths = [
    ...["/", "/runs", "/specification", "/providers", `/runs/compare?before=${runId}&after=${runId}`],
    ...["/api/runs", "/api/findings", `/api${run}/report.md`, `/api${run}/junit.xml`],
    ...[run, `${run}/report.html`, `${run}/mismatches.csv`, `${run}/cases/1`, `${run}/cases/8`],
    ...findings.slice(0, 2).flatMap(({ id }) => [`/findings/${id}`, `${run}/findings/${id}/cases`]),
  ];
  const intent = { kind: "decision", dimension: "rounding", value: "half-up", author: "controller", reason: "Terms." };
  const ruling = draftRuling(service.store, service.config, { ...intent, comparison });
  /** The status of the upload, and the pages that then fail. Nothing is kept. */
  async function upload(bytes) {
    service.write("upload", bytes);
    service.store.$client.exec("begin");
    try {
      receiveBundle(service.store, service.config, readBundle(join(folder, "upload")), principal);
      const broken = [];
      for (const path of paths) if ((await service.api(path)).status >= 500) broken.push(path);
      await previewRuling(service.store, service.config, ruling);
      return { status: 200, broken };
    } catch (error) {
      return { status: problemOf(error).status, broken: [], error: String(error) };
    } finally {
      service.store.$client.exec("rollback");
    }
  }
  return { bundle, upload };
}

function bytesOf(bundle) {
  const repacked = (key, value) =>
    key === "data" && Array.isArray(value) ? packChunk(value).toString("base64") : value;
  return gzipSync(JSON.stringify(bundle, repacked));
}

/** One path for each kind of place, however many cases or lines repeat it. */
function placesIn(value, path = [], places = new Map()) {
  for (const [key, inner] of Object.entries(typeof value === "object" ? (value ?? {}) : {})) {
    const shape = [...path, key].join(".").replace(/\.\d+/g, "");
    if (!places.has(shape)) places.set(shape, [...path, key]);
    placesIn(inner, [...path, key], places);
  }
  return places;
}

function changed(bundle, path, value) {
  const copy = structuredClone(bundle);
  path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value;
  return copy;
}

test.for(["default", "stateful", "nightly"])(
  "an upload of %s with any one field changed is refused, or breaks no page",
  async (comparison) => {
    const { bundle, upload } = await aServiceAndBundle(comparison);
    expect(await upload(bytesOf(bundle))).toEqual({ status: 200, broken: [] });
    const changes = fc.tuple(fc.constantFrom(...placesIn(bundle).values()), fc.constantFrom(...oddValues));
    const faults = [];
    for (const [path, value] of fc.sample(changes, { ...sampling(40), unbiased: true })) {
      let bytes: Buffer;
      try {
        bytes = bytesOf(changed(bundle, path, value));
      } catch {
        // The packed form has no way to say it.
        continue;
      }
      const { status, broken, error } = await upload(bytes);
      if (status >= 500 || broken.length > 0)
        faults.push(`${path.join(".")} = ${JSON.stringify(value)}: ${error ?? broken}`);
    }
    expect(faults).toEqual([]);
  },
);

test("any bytes, zipped or not, and any bundle cut short, are refused as bad input", async () => {
  const { bundle, upload } = await aServiceAndBundle("default");
  const whole = bytesOf(bundle);
  const anyBytes = fc.oneof(
    fc.uint8Array(),
    fc.oneof(fc.uint8Array(), fc.json()).map((content) => gzipSync(content)),
    fc.nat(whole.length - 1).map((length) => whole.subarray(0, length)),
    fc.base64String().map((data) => bytesOf(changed(bundle, ["chunks", 0, "data"], data))),
  );
  const reservedId = changed(bundle, ["judged", "report", "findings", 0, "id"], "constructor");
  const isRefused = async (bytes) => expect(await upload(bytes)).toMatchObject({ status: 400 });
  await isRefused(bytesOf(reservedId));
  await fc.assert(
    fc.asyncProperty(anyBytes, async (bytes) => void (await isRefused(bytes))),
    sampling(40),
  );
});
