import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { ledgerdiff } from "../../../support/cli.js";
import { aProject, aService } from "../../../support/service.js";

/** Makes the folder a checkout of this branch, with two commits. */
function checkOut(folder, branch = "main") {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgSign=false"].flatMap((one) => [
    "-c",
    one,
  ]);
  const git = (...args) =>
    execFileSync("git", [...settings, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  git("init", "--initial-branch", branch);
  for (const message of ["First", "Second"]) git("commit", "--allow-empty", "--message", message);
  return git;
}

const deployed = {
  agents: { staging: { role: "cancellation", url: "http://127.0.0.1:1/staging" } },
  comparisons: { deployed: { agents: ["old", "staging"] } },
};

test.each([
  ["agreeing", ["--pull-request", "42"], /not those of pull request 42.*run --publish.*--preview AGENT=URL/s],
  ["agreeing", ["--branch", "main", "--pull-request", "42"], /not those of pull request 42/],
  ["agreeing", ["--branch", "fix"], /not those of the branch "fix"/],
  ["deployed", ["--pull-request", "42"], /run --publish.*--preview staging=URL/s],
])("a trigger of %s with %j and no preview is refused", async (comparison, flags, advice) => {
  const { url, api, folder } = await aService(aProject(deployed));
  const { code, stderr } = await ledgerdiff(folder, "trigger", comparison, "--url", url, ...flags);
  expect(code).toBe(2);
  expect(stderr).toMatch(advice);
  expect((await api("/api/runs", { comparison, pullRequest: 42, urls: {} })).status).toBe(400);
  expect((await api("/api/runs")).body.items).toEqual([]);
});

test("a trigger on main may name only the commit that the service has checked out", async () => {
  const { url, api, folder } = await aService();
  const git = checkOut(folder);
  const trigger = (commit) => ledgerdiff(folder, "trigger", "agreeing", "--url", url, "--commit", commit);
  const [own, other] = [git("rev-parse", "HEAD"), git("rev-parse", "HEAD~")];
  expect(await trigger(other)).toMatchObject({ code: 2, stderr: expect.stringContaining(`at ${own}, not ${other}`) });
  expect((await trigger(own.slice(0, 8))).code).toBe(0);
  expect((await api("/api/runs")).body.items).toMatchObject([{ commit: own.slice(0, 8), verdict: "pass" }]);
});

test("a service with no git takes its commit from LEDGERDIFF_COMMIT", async () => {
  vi.stubEnv("LEDGERDIFF_COMMIT", "abc123");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { api } = await aService();
  expect((await api("/api/runs", { commit: "def456" })).status).toBe(409);
  expect((await api("/api/runs", { commit: "abc123" })).status).toBe(202);
});

test.each([
  ["main", "refs/heads/main", []],
  ["trunk", "refs/remotes/origin/trunk", []],
  ["main", "refs/heads/main", ["--branch", "HEAD"]],
])("a detached checkout of %s, known as %s, publishes that branch's run with %j", async (mainBranch, ref, flags) => {
  const { url, api } = await aService(aProject({ mainBranch }));
  const runner = aProject({ mainBranch });
  const git = checkOut(runner, "other");
  git("checkout", "--detach");
  git("update-ref", ref, "HEAD");
  const { json } = await ledgerdiff(runner, "run", "--publish", url, "--json", ...flags);
  expect(json.run).toMatchObject({ branch: mainBranch, commit: git("rev-parse", "HEAD") });
  expect((await api("/api/findings")).body.items).toMatchObject([{ dimension: "effectiveDay", status: "open" }]);
});

test("a detached checkout of another commit must say what it is, but can merge bundles that do", async () => {
  const { url, api } = await aService();
  const runner = aProject();
  const git = checkOut(runner);
  git("checkout", "HEAD~");
  git("update-ref", "refs/remotes/fork/main", "HEAD");
  const run = (...flags) => ledgerdiff(runner, "run", "agreeing", ...flags);
  expect(await run("--publish", url)).toMatchObject({ code: 2, stderr: expect.stringContaining("--branch main") });
  expect((await api("/api/runs")).body.items).toEqual([]);

  await run("--pull-request", "3", "--bundle", "whole.json.gz");
  const { json } = await ledgerdiff(runner, "merge", "whole.json.gz", "--publish", url, "--json");
  expect(json).toMatchObject({ verdict: "pass", run: { pullRequest: 3 } });
  expect(json.run).not.toHaveProperty("branch");
});
