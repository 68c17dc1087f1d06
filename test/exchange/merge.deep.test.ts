import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ciRevision } from "../../src/exchange/ci.js";
import { createRunToSend, deliver } from "../../src/exchange/deliver.js";
import { mergeBundles } from "../../src/exchange/merge.js";
import { readBundle } from "../../src/exchange/read-bundle.js";
import { executeLocally } from "../../src/runs/execute-owned.js";
import { agentSource, aProject, openProject, outcomeOf } from "../support/service.js";

/** On a machine of its own. */
async function bundled(request, options, folder = aProject()) {
  const { store, config } = await openProject(folder);
  const bundle = join(folder, "bundle.json.gz");
  const runId = await createRunToSend(store, config, request, { ...options, bundle });
  await deliver(store, config, await executeLocally(store, config, runId));
  return bundle;
}

async function merged(paths, folder = aProject()) {
  const { store, config } = await openProject(folder);
  return (await mergeBundles(store, config, paths, { callAgents: true })).report;
}

test("four shards merged, in any order and with one given twice, equal one run", async () => {
  const rare = `if (request.day === 17 && request.cycleDays === 31) throw new Error("no such rate");`;
  const project = () =>
    aProject({ files: { "new.mjs": agentSource({ extraDays: 1, round: "Math.floor", first: rare }) } });
  const paths = [];
  for (const index of [3, 1, 4, 2]) {
    paths.push(await bundled({ cases: 1000 }, { shard: `${index}/4`, runKey: "night-1" }, project()));
  }
  // In one folder, since a crash's stack names its file.
  const folder = project();
  const report = await merged([...paths, paths[1]], folder);
  rmSync(join(folder, ".ledgerdiff"), { recursive: true });
  const whole = await (await openProject(folder)).run({ cases: 1000, seed: report.run.seed });
  expect(whole.findings.map(({ kind }) => kind).sort()).toEqual(["question", "question", "violation"]);
  expect(outcomeOf(report)).toEqual(outcomeOf(whole));
});

test("a missing shard makes the run inconclusive, and one of another run is refused", async () => {
  const shard = (text, seed) => bundled({ comparison: "agreeing", cases: 256, seed }, { shard: text });
  const first = await shard("1/2", 1);
  const report = await merged([first]);
  expect(report).toMatchObject({ verdict: "inconclusive", totals: { cases: 128, matched: 128 } });
  expect(report.reasons.join()).toMatch(/shard is missing/);
  await expect(merged([first, await shard("2/2", 2)])).rejects.toThrow(/has seed 2, and the others have 1/);
});

test.each([
  [{ shard: "0/4", bundle: "x" }, /from 1\/4 to 4\/4/],
  [{ shard: "5/4", bundle: "x" }, /--shard is "5\/4"/],
  [{ shard: "1/4", runKey: "k" }, /Say where it goes/],
  [{ shard: "1/4", bundle: "x" }, /--run-key/],
  [{ publish: "ledgerdiff.example.com" }, /service's address/],
])("the options %j are refused before any case is run", async (options, message) => {
  const { store, config } = await openProject();
  await expect(createRunToSend(store, config, {}, options)).rejects.toThrow(message);
});

test("a damaged bundle is refused, with what is wrong", async () => {
  const zipped = readFileSync(await bundled({ seed: 1 }, {}));
  const { folder, write } = await openProject();
  const reading = (bytes) => () => {
    write("changed", bytes);
    return readBundle(join(folder, "changed"));
  };
  const changed = (change) => {
    const bundle = JSON.parse(gunzipSync(zipped).toString());
    change(bundle);
    return reading(gzipSync(JSON.stringify(bundle)));
  };
  expect(reading(zipped)().chunks).toHaveLength(2);
  expect(reading(zipped.subarray(0, -20))).toThrow(/not a whole bundle/);
  expect(reading(Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20)))))).toThrow(/over 256 MB/);
  expect(changed((bundle) => bundle.chunks.pop())).toThrow(/counts 100 cases, and it holds 64/);
  expect(changed((bundle) => bundle.chunks.push(bundle.chunks[0]))).toThrow(/twice/);
  expect(changed((bundle) => Object.assign(bundle.chunks[1], { first: 65 }))).toThrow(/not its share/);
  expect(changed((bundle) => Object.assign(bundle.chunks[1], { data: "AQID" }))).toThrow(/can't be unpacked/);
  expect(changed((bundle) => Object.assign(bundle.chunks[1], { data: bundle.chunks[0].data }))).toThrow(/missing/);
  expect(changed((bundle) => Object.assign(bundle.plan, { casesFile: "/cases.csv" }))).toThrow(/casesFile/);
  expect(changed((bundle) => Object.assign(bundle.plan, { authority: {} }))).toThrow(/no field "authority"/);
  expect(changed((bundle) => Object.assign(bundle, { id: "../run" }))).toThrow(/id/);
  expect(changed((bundle) => delete bundle.judged.report.findings[0].example.rows)).toThrow(/example.rows/);
});

test("the revision comes from GitHub's or GitLab's environment, unless it is given", () => {
  const github = {
    GITHUB_SHA: "abc",
    GITHUB_REF: "refs/pull/12/merge",
    GITHUB_HEAD_REF: "fix",
    GITHUB_REF_NAME: "12/merge",
  };
  expect(ciRevision({}, github)).toEqual({ commit: "abc", branch: "fix", pullRequest: 12 });
  expect(ciRevision({}, { GITHUB_HEAD_REF: "", GITHUB_REF_NAME: "main" })).toEqual({ branch: "main" });
  const gitlab = { CI_COMMIT_REF_NAME: "fix", CI_MERGE_REQUEST_IID: "3" };
  expect(ciRevision({ branch: "own" }, gitlab)).toEqual({ branch: "own", pullRequest: 3 });
});
