import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serviceSettings } from "../../../../src/config/service.js";
import { createToken } from "../../../../src/store/tokens.js";
import { bin, repository, start } from "../../../support/cli.js";
import { aProject, aService } from "../../../support/service.js";

const doc = (name) => readFileSync(join(repository, "docs", name), "utf8");
const blocks = (name, language) =>
  [...doc(name).matchAll(RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map((m) => m[1]);
/** Each `npx ledgerdiff` command of a YAML file, with the lines that are folded into it. */
const commands = (name) =>
  [...doc(`examples/${name}`).matchAll(/npx (ledgerdiff .*(\n +--.*)*)/g)].map((m) => m[1].replace(/\n +/g, " "));

const pullRequestStep = doc("examples/pull-request.yml")
  .match(/run: \|\n(.*?)\n +env:/s)[1]
  .replace("npx ", "");
const ofPullRequest = { GITHUB_REF: "refs/pull/9/merge", GITHUB_HEAD_REF: "fix" };

/** Runs the script as written, but on fewer cases, and expects it to succeed. */
async function shell(folder, script, variables = {}) {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const program = `ledgerdiff() { "${process.execPath}" "${bin}" "$@"; }\n${script.replace(/--cases \d+/g, "--cases 256")}`;
  const result = await start(folder, "env", [...assignments, "sh", "-ec", program]).done;
  expect(result.code, script + result.stderr + result.stdout).toBe(0);
  return result;
}

async function aTeam(project = {}) {
  const checkout = () => aProject({ comparisons: { default: { agents: ["old", "twin"] } }, ...project });
  const service = await aService(checkout());
  const LEDGERDIFF_TOKEN = createToken(service.store, "ci", ["trigger"]);
  const variables = { LEDGERDIFF_URL: service.url, LEDGERDIFF_TOKEN, GITHUB_STEP_SUMMARY: "summary.md" };
  const runner = checkout();
  const runs = async () => (await service.api("/api/runs")).body.items;
  const branchToken = createToken(service.store, "pull-requests", ["trigger"], true);
  return { runner, runs, branchToken, sh: (script, more = {}) => shell(runner, script, { ...variables, ...more }) };
}

/** A team whose comparison of this name has the url agent "staging", which answers as "old" does at any path. */
async function aTeamWithPreviews(comparison) {
  const paths = new Set();
  const server = createServer(async (incoming, response) => {
    paths.add(incoming.url);
    const { plan, cycleDays, day } = (await json(incoming)).request;
    const credit = Math.round((plan.unitAmount * (cycleDays - day)) / cycleDays);
    const issued = { account: "unused_time_credit", debit: credit, credit: 0 };
    response.end(JSON.stringify({ entries: [issued, { account: "customer_balance", debit: 0, credit }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const team = await aTeam({
    agents: { staging: { role: "cancellation", url: `${origin}/staging` } },
    comparisons: { default: { agents: ["old", "twin"] }, [comparison]: { agents: ["old", "staging"] } },
    service: { previews: { staging: [`${origin}/pr-*`] } },
  });
  const sh = (script, more) => team.sh(script.replace(/https:\/\/(pr-[^.]+)\.preview[\w./]+/g, `${origin}/$1`), more);
  return { ...team, sh, paths };
}

test("the commands in the CI manual work as written", async () => {
  const { sh, runs } = await aTeamWithPreviews("deployed");
  for (const script of blocks("ci.md", "sh")) await sh(script);
  expect(await runs()).toMatchObject(
    [{ branch: "main" }, { pullRequest: 42 }, { pullRequest: 42 }, { branch: "new-discounts" }].map((revision) => ({
      ...revision,
      verdict: "pass",
    })),
  );
});

test("the workflows and the Kubernetes job each publish one passing run", async () => {
  const { sh, runs, runner, branchToken } = await aTeam();
  const github = { GITHUB_RUN_ID: "81", GITHUB_SHA: "abc", GITHUB_REF_NAME: "main" };
  await sh(pullRequestStep, { ...github, ...ofPullRequest, LEDGERDIFF_TOKEN: branchToken });
  expect(readFileSync(join(runner, "ledgerdiff.xml"), "utf8")).toContain("<testsuite");

  const [record, merge] = commands("nightly.yml");
  for (const SHARD of [1, 2]) await sh(record.replace("/4", "/2"), { ...github, SHARD });
  await sh(merge, github);

  const pod = commands("kubernetes-job.yaml")[0].replace("/8", "/2").replace("/tmp/", "");
  await Promise.all([0, 1].map((JOB_COMPLETION_INDEX) => sh(pod, { JOB_NAME: "sweep-x1", JOB_COMPLETION_INDEX })));
  await sh('ledgerdiff merge --run-key sweep-x1 --publish "$LEDGERDIFF_URL"');

  const passing = { verdict: "pass", totals: { cases: 256 } };
  expect(await runs()).toMatchObject([passing, { ...passing, commit: "abc" }, { ...passing, pullRequest: 9 }]);
});

test("a pull request from a fork runs with no token, and is held to the committed baseline", async () => {
  const { sh, runs } = await aTeam({ comparisons: { default: { agents: ["old", "new"] } } });
  const ofFork = { ...ofPullRequest, LEDGERDIFF_TOKEN: "", LEDGERDIFF_URL: "" };
  expect((await sh(`${pullRequestStep} || echo "exit $?"`, ofFork)).stdout).toContain("exit 1");
  await sh("ledgerdiff run default --cases 300 --seed 1 --report baseline.json || true");
  await sh("ledgerdiff policy export ledgerdiff.policy.json");
  await sh(pullRequestStep, ofFork);
  expect(await runs()).toEqual([]);
});

test("a push to main is published with a token that no pull request is given", async () => {
  const { sh, runs } = await aTeam();
  await sh(commands("pull-request.yml")[1], {
    GITHUB_SHA: "abc",
    GITHUB_REF: "refs/heads/main",
    GITHUB_REF_NAME: "main",
  });
  expect(await runs()).toMatchObject([{ verdict: "pass", commit: "abc" }]);
  const secretsIn = (text) => text.match(/(?<=secrets\.)\w+/g);
  const [forPullRequests, forMain] = doc("examples/pull-request.yml").split("\n  main:\n");
  expect(secretsIn(forPullRequests + doc("examples/trigger.yml"))).not.toContain(secretsIn(forMain)[0]);
});

test("the preview workflow has the service call the preview, and not the configured address", async () => {
  const { sh, paths } = await aTeamWithPreviews("default");
  const { stderr } = await sh(commands("trigger.yml")[0], { PULL_REQUEST: 9, GITHUB_REF: "refs/pull/9/merge" });
  expect(stderr).toContain('"old" has no --preview');
  expect([...paths]).toEqual(["/pr-9"]);
});

test("the settings and commands in the service's manual work as written", async () => {
  const [settings] = blocks("service.md", "json");
  expect(serviceSettings.parse(JSON.parse(settings).service).schedules.night.cases).toBe(50_000);
  const { url, folder, store } = await aService();
  const [first, ...others] = blocks("service.md", "sh");
  const { stdout } = await shell(folder, first.replace(/^.*\n/, "").replace("http://127.0.0.1:4310", url));
  expect(JSON.parse(stdout)).toMatchObject({ verdict: "fail", totals: { cases: 1000 } });
  expect((await shell(folder, others.join(""))).stdout).toMatch(/finance-lead +read, rule.*Backed up.*Removed 0 runs/s);
  expect(store.$client.prepare("select name from tokens where revoked_at is null").pluck().all()).toEqual([
    "finance-lead",
  ]);
});
