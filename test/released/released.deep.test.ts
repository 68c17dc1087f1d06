import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith, ledgerdiff, repository } from "../support/cli.js";
import { bearer, spawnService, until } from "../support/service.js";

const sample = (name) => readFileSync(join(repository, "test/released/samples", name));
const known = JSON.parse(sample("known.json").toString());
const pullRequest = known.runs.find((run) => run.pullRequest);
const token = bearer(known.token);

afterEach(() => vi.unstubAllEnvs());

function aProject({ withDatabase = false } = {}) {
  const folder = folderWith(
    withDatabase ? { ".ledgerdiff/ledgerdiff.db": gunzipSync(sample("ledgerdiff.db.gz")) } : {},
  );
  for (const part of ["project", "samples"])
    cpSync(join(repository, "test/released", part), folder, { recursive: true });
  return folder;
}

function outline({ verdict, totals, findings }) {
  const statuses = Object.fromEntries(findings.map(({ id, kind, status }) => [id, `${kind} ${status}`]));
  return { verdict, totals, statuses };
}
const asReleased = ({ verdict, totals, statuses }) => ({ verdict, totals, statuses });
const lastRunOf = (name) => known.runs.findLast((run) => run.comparison === name && !run.pullRequest);
const byId = (items, fields) =>
  Object.fromEntries(items.map((item) => [item.id, fields.map((field) => item[field]).join(" ")]));

async function jsonOf(folder, ...args) {
  const { json, stderr } = await ledgerdiff(folder, ...args, "--json");
  expect(json, stderr).toBeDefined();
  return json;
}

test("the database has its findings and rulings, as they stood", async () => {
  const folder = aProject({ withDatabase: true });
  const fields = ["comparison", "kind", "status"];
  expect(byId(await jsonOf(folder, "findings"), fields)).toEqual(byId(known.findings, fields));
  expect(byId(await jsonOf(folder, "rulings", "--all"), ["kind", "state"])).toEqual(
    byId(known.rulings, ["kind", "state"]),
  );
});

test("the database's token reads every run, with its last case and its findings' pages", async () => {
  const { api } = await spawnService(aProject({ withDatabase: true }));
  expect((await api("/api/runs", undefined, bearer(`${known.token}x`))).status).toBe(401);
  const get = (path) => api(path, undefined, token);
  expect((await get("/api/runs")).body.items.map(({ id }) => id).sort()).toEqual(known.runs.map(({ id }) => id).sort());
  for (const run of known.runs) {
    expect(outline((await get(`/api/runs/${run.id}`)).body)).toEqual(asReleased(run));
    for (const page of [`/runs/${run.id}`, `/runs/${run.id}/cases/${run.totals.cases}`]) {
      expect((await get(page)).status, page).toBe(200);
    }
  }
  for (const { id } of known.findings) expect((await get(`/findings/${id}`)).status, id).toBe(200);
});

test("a finding that only a pull request has is still there, and its case can be replayed", async () => {
  const folder = aProject({ withDatabase: true });
  const [id] = Object.keys(pullRequest.statuses).filter((id) => !known.findings.some((finding) => finding.id === id));
  vi.stubEnv("FLAWS", "account");
  expect(await ledgerdiff(folder, "replay", id)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("sterling_balance"),
  });
  vi.stubEnv("FLAWS", "");
  expect((await ledgerdiff(folder, "replay", id)).code).toBe(0);
});

test("a run of a cases file still has its cases", async () => {
  const replayed = await ledgerdiff(aProject({ withDatabase: true }), "replay", lastRunOf("own-cases").id, "sub_3");
  expect(replayed).toMatchObject({ code: 0, stdout: expect.stringContaining("¥1,234") });
});

test.each(["open", "accepted", "fixed", "regressed", "ruled"])(
  "a new run of the same agents leaves the %s findings as they were",
  async (comparison) => {
    const folder = aProject({ withDatabase: true });
    const { verdict, totals } = lastRunOf(comparison);
    expect(await jsonOf(folder, "run", comparison)).toMatchObject({ verdict, totals });
    const before = known.findings.filter((finding) => finding.comparison === comparison);
    const after = await jsonOf(folder, "findings", "--comparison", comparison);
    expect(byId(after, ["kind", "status"])).toEqual(byId(before, ["kind", "status"]));
  },
);

test("a pull request of unchanged code passes against the database's main branch", async () => {
  const report = await jsonOf(aProject({ withDatabase: true }), "run", "open", "--pull-request", "8");
  expect(outline(report)).toEqual({ ...asReleased(lastRunOf("open")), verdict: "pass" });
});

test("the policy file gives an empty database the same rulings, and the same verdicts", async () => {
  const folder = aProject();
  expect(byId(await jsonOf(folder, "rulings", "--all", "--policy", "policy.json"), ["kind", "state"])).toEqual(
    byId(known.rulings, ["kind", "state"]),
  );
  const report = await jsonOf(folder, "run", "accepted", "--policy", "policy.json");
  expect(outline(report)).toEqual(asReleased(lastRunOf("accepted")));
});

test("the baseline excuses unchanged code on any seed, and not a new fault", async () => {
  const folder = aProject();
  const run = (...args) => jsonOf(folder, "run", "--baseline", "baseline.json", "--db", ":memory:", ...args);
  expect(outline(await run())).toEqual({ ...asReleased(known.whole), verdict: "pass" });
  expect((await run("--seed", "2")).verdict).toBe("pass");
  vi.stubEnv("FLAWS", "day,crash,yen,account");
  expect((await run()).verdict).toBe("fail");
});

test("the bundles merge to the runs that they were", async () => {
  const merge = (...files) => jsonOf(aProject(), "merge", ...files);
  expect(outline(await merge("whole.json.gz"))).toEqual(asReleased(known.whole));
  expect(outline(await merge("shard-1.json.gz", "shard-2.json.gz"))).toEqual(asReleased(known.merged));
});

test("the bundles can be uploaded", async () => {
  const { api } = await spawnService(aProject());
  async function upload(...names) {
    let id = "";
    for (const name of names) {
      const reply = await api("/api/uploads", sample(name), { "Content-Type": "application/gzip" });
      expect(reply.status, reply.body.detail).toBe(200);
      id = reply.body.run.id;
    }
    return until(async () => {
      const { body } = await api(`/api/runs/${id}`);
      return body.verdict && outline(body);
    });
  }
  expect(await upload("whole.json.gz")).toEqual(asReleased(known.whole));
  expect(await upload("shard-1.json.gz", "shard-2.json.gz")).toEqual(asReleased(known.merged));
});

test("the recording stands in for its agent", async () => {
  const report = await jsonOf(aProject(), "run", "taped", "--cases-file", "recording.jsonl");
  expect(outline(report)).toEqual(asReleased(known.taped));
});

test("a recording of an agent that moves money has an answer for each schedule that it is asked", async () => {
  const agents = {
    taped: { role: "cancellation", recording: "./faults.jsonl" },
    today: { role: "proration", module: join(repository, "agents/stateful/switch.ts"), stateful: true },
  };
  const files = { "ledgerdiff.config.json": { agents }, "faults.jsonl": gunzipSync(sample("faults.jsonl.gz")) };
  expect(await jsonOf(folderWith(files), "run")).toMatchObject({
    verdict: "pass",
    totals: { cases: 142, matched: 142 },
  });
});

test("the model's replies are replayed with no call to the model", async () => {
  const folder = aProject();
  writeFileSync(join(folder, "model.mjs"), 'export default () => { throw new Error("The model was called."); };');
  const report = await jsonOf(folder, "run", "model", "--cases", "4", "--replay", "replies");
  expect(outline(report)).toEqual(asReleased(known.model));
});
