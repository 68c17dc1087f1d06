import { expect, onTestFinished, test, vi } from "vitest";
import { formatPolicyFile } from "../../../src/config/policy-file.js";
import { mergePublished } from "../../../src/exchange/merge.js";
import { sharedRunId } from "../../../src/exchange/sharding.js";
import { draftRuling } from "../../../src/runs/triage/rule.js";
import { listFindings } from "../../../src/store/findings.js";
import { createToken } from "../../../src/store/tokens.js";
import { agentSource, aProject, aService, bearer, openProject, outcomeOf } from "../../support/service.js";
import { fromRunner } from "../runner.js";

/** With no publicUrl, it is the client that adds the address of the page. */
const withoutUrl = (report) => ({ ...report, run: { ...report.run, url: undefined } });
const withNew = (options) => ({ files: { "new.mjs": agentSource(options) } });
const used = { kind: "decision", dimension: "effectiveDay", value: "used", reason: "The terms say so." };

test("a branch fails only on what main lacks, and only main's runs move a finding on", async () => {
  const { url: publish, api, store, run } = await aService();
  const main = await fromRunner({ branch: "main" }, { publish });
  expect(outcomeOf(main.report)).toEqual(outcomeOf(await (await openProject()).run()));
  const mismatches = await api(`/api/runs/${main.report.run.id}/mismatches?limit=500`);
  expect(mismatches.body.items).toHaveLength(main.report.findings[0].cases);
  const known = listFindings(store);

  const same = await fromRunner({ pullRequest: 1 }, { publish });
  expect(same.report).toMatchObject({ verdict: "pass", findings: [{ inBaseline: true }] });
  const worse = await fromRunner({ pullRequest: 2 }, { publish }, withNew({ extraDays: 1, round: "Math.floor" }));
  expect(worse.report).toMatchObject({ verdict: "fail", findings: [{ dimension: "rounding" }, { inBaseline: true }] });
  // A checkout's own idea of the main branch doesn't count.
  await fromRunner({ branch: "fix" }, { publish }, { ...withNew({}), mainBranch: "fix" });
  expect((await api("/api/uploads", main.bytes)).body).toEqual(withoutUrl(main.report));
  expect(listFindings(store)).toEqual(known);

  await fromRunner({ branch: "main" }, { publish }, withNew({}));
  expect(listFindings(store)).toMatchObject([{ passed: true }]);
  expect((await run()).findings).toMatchObject([{ status: "regressed" }]);
});

test("a branch can't rule on its own findings: its rulings arrive as proposals", async () => {
  const { url: publish, api, store } = await aService();
  vi.stubEnv("LEDGERDIFF_TOKEN", createToken(store, "ci", ["trigger"], true));
  onTestFinished(() => void vi.unstubAllEnvs());
  const local = await openProject();
  const [{ id: findingId }] = (await local.run()).findings;
  const intent = { kind: "acceptance", findingId, until: "2099-01-01", author: "finance-lead", reason: "Later." };
  const files = { "policy.json": formatPolicyFile([draftRuling(local.store, local.config, intent)]) };
  const checkout = { files, policyFile: "policy.json", policy: { effectiveDay: "unused" } };

  const { report } = await fromRunner({ pullRequest: 1 }, { publish }, checkout);
  expect(report).toMatchObject({ verdict: "fail", findings: [{ id: findingId, status: "open" }] });
  const { items } = (await api("/api/rulings")).body;
  expect(items).toMatchObject([{ state: "proposed", ruling: { author: "finance-lead (uploaded by ci)" } }]);
  await api(
    `/api/rulings/${items[0].id}/review`,
    { approve: true },
    bearer(createToken(store, "controller", ["rule"])),
  );
  expect((await fromRunner({ pullRequest: 1 }, { publish }, checkout)).report.verdict).toBe("pass");
  await expect(fromRunner({ branch: "main" }, { publish })).rejects.toThrow(/403.*branches only/);
});

test("a run that was judged under other rulings is judged again under the service's", async () => {
  const { api } = await aService();
  await api("/api/rulings", { ...used, value: "unused" });
  const { report, bytes } = await fromRunner({ comparison: "agreeing" }, {});
  expect(report.verdict).toBe("pass");
  await api("/api/uploads", bytes);
  const { body } = await api(`/api/runs/${report.run.id}?waitSeconds=90`);
  expect(body).toMatchObject({ verdict: "fail", findings: [{ agent: "old" }, { agent: "twin" }] });
  expect((await api("/api/uploads", "not a bundle")).body).toMatchObject({ status: 400 });
});

test("published shards are one run: inconclusive while one is missing, and whole once it arrives", async () => {
  const { url: publish, api } = await aService();
  const named = { comparison: "agreeing", runKey: "night-1" };
  const shard = (text, cases = 256) =>
    fromRunner({ comparison: "agreeing", cases }, { publish, shard: text, ...named });
  const path = `/api/runs/${sharedRunId("agreeing", "night-1")}`;

  const { bytes } = await shard("2/2");
  expect((await api("/api/uploads", bytes)).body.run.status).toBe("queued");
  await expect(shard("1/2", 512)).rejects.toThrow(/409.*has cases 512/);
  const { report } = await mergePublished(publish, named, {});
  expect(report).toMatchObject({ verdict: "inconclusive", totals: { cases: 128 } });
  expect((await api("/api/uploads", bytes)).body).toEqual(withoutUrl(report));
  const page = async () => (await api(path.replace("/api", ""))).body;
  expect(await page()).toContain("<h1>Inconclusive");

  await shard("1/2");
  expect((await api(`${path}?waitSeconds=90`)).body).toMatchObject({ verdict: "pass", totals: { cases: 256 } });
  expect((await api("/api/runs")).body.items).toMatchObject([{ verdict: "pass" }]);
  expect(await page()).toContain("<h1>Pass");
});

test("a shard that never comes is given up", async () => {
  const { url: publish, api } = await aService(aProject({ service: { shardWaitMinutes: 0.001 } }));
  await fromRunner({ comparison: "agreeing" }, { publish, shard: "1/2", runKey: "k" });
  expect((await api(`/api/runs/${sharedRunId("agreeing", "k")}?waitSeconds=90`)).body.verdict).toBe("inconclusive");
});
