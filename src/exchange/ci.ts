import { UsageError } from "../base/usage-error.js";
import type { Revision } from "../checks/report.js";
import type { Config } from "../config/config.js";
import { revParse } from "./git.js";

/** What git calls the branch of a checkout that has none. A script may have passed it on. */
const DETACHED = "HEAD";

type Checkout = Pick<Config, "directory" | "mainBranch">;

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
export function checkedOutRevision(given: Revision, checkout: Checkout): Revision {
  const { directory } = checkout;
  const {
    commit = revParse(directory, "HEAD"),
    branch = revParse(directory, "--symbolic-full-name", "HEAD")?.replace(/^refs\/heads\//, ""),
    pullRequest,
  } = ciRevision(given);
  if (branch !== DETACHED) return { commit, branch, pullRequest };
  return { commit, branch: pullRequest === undefined ? detachedBranch(checkout) : undefined, pullRequest };
}

/** Only the tip counts, since an older commit would bring back findings; and only origin, since a fork has a main too. */
function detachedBranch({ directory, mainBranch }: Checkout): string {
  const head = revParse(directory, "HEAD");
  const tips = ["heads", "remotes/origin"].map((refs) => revParse(directory, "--verify", `refs/${refs}/${mainBranch}`));
  if (head && tips.includes(head)) return mainBranch;
  throw new UsageError(
    `The checkout in ${directory} is on no branch, and ${head?.slice(0, 12) ?? DETACHED} is not the tip of "${mainBranch}". ` +
      `Say what it is, with --branch ${mainBranch}, --branch NAME or --pull-request N.`,
  );
}

/** The same in every job of one workflow run or pipeline, and in a job that is run again. */
export function ciRunKey(env = process.env): string | undefined {
  return env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined;
}
