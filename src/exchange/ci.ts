import { spawnSync } from "node:child_process";
import type { Revision } from "../checks/report.js";

/** What was given, completed from GitHub Actions' or GitLab's environment. */
export function ciRevision(given: Revision, env = process.env): Revision {
  const pullRequest = env.GITHUB_REF?.match(/^refs\/pull\/(\d+)\//)?.[1] ?? env.CI_MERGE_REQUEST_IID;
  return {
    commit: given.commit ?? (env.GITHUB_SHA || env.CI_COMMIT_SHA || undefined),
    branch: given.branch ?? (env.GITHUB_HEAD_REF || env.GITHUB_REF_NAME || env.CI_COMMIT_REF_NAME || undefined),
    pullRequest: given.pullRequest ?? (pullRequest ? Number(pullRequest) : undefined),
  };
}

/** Asks git as a last resort: a run with no branch counts as the main branch's, and a laptop's seldom is. */
export function checkedOutRevision(given: Revision, directory: string): Revision {
  const git = (...args: string[]) => {
    const { status, stdout } = spawnSync("git", ["rev-parse", ...args], { cwd: directory, encoding: "utf8" });
    return status === 0 ? stdout.trim() : undefined;
  };
  const { commit = git("HEAD"), branch = git("--abbrev-ref", "HEAD"), pullRequest } = ciRevision(given);
  return { commit, branch, pullRequest };
}

/** The same in every job of one workflow run or pipeline, and in a job that is run again. */
export function ciRunKey(env = process.env): string | undefined {
  return env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined;
}
