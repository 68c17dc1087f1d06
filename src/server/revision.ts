import type { Revision } from "../checks/report.js";
import type { Comparison, Config } from "../config/config.js";
import { revParse } from "../exchange/git.js";
import { isOnMain } from "../runs/create-run.js";
import { refusal } from "./problem.js";

/** Names the service's commit where git can't, as in an image. */
const COMMIT_VARIABLE = "LEDGERDIFF_COMMIT";
const PUBLISH = '"ledgerdiff run --publish URL"';

const isSameCommit = (one: string, other: string) => one.startsWith(other) || other.startsWith(one);

/**
 * Refuses a run that would bear the name of code that it never called. The service has its own checkout and the addresses
 * in its configuration, which are all the main branch's: only a preview is anything else.
 */
export function checkTestsRevision(
  config: Config,
  { name, agents }: Comparison,
  request: Revision & { urls?: Record<string, string> },
): void {
  const { commit, branch, pullRequest, urls = {} } = request;
  if (Object.keys(urls).length > 0) return;
  const deployed = agents.find(({ connection }) => connection.kind === "url");
  if (!isOnMain(config, request)) {
    const named = pullRequest === undefined ? `the branch "${branch}"` : `pull request ${pullRequest}`;
    const aim = deployed ? `aim "${deployed.name}"` : "add a url agent and aim it";
    throw refusal(
      400,
      `The comparison "${name}" would test the service's own agents, not those of ${named}. Run ${PUBLISH} in its ` +
        `checkout, or ${aim} at its deployment with --preview ${deployed?.name ?? "AGENT"}=URL ("urls" in the API).`,
    );
  }
  // With a url agent the commit may be that deployment's, which only the caller knows.
  if (!commit || deployed) return;
  const own = process.env[COMMIT_VARIABLE] || revParse(config.directory, "HEAD");
  if (own === undefined || isSameCommit(own.toLowerCase(), commit.toLowerCase())) return;
  throw refusal(
    409,
    `The comparison "${name}" would test the service's checkout, which is at ${own}, not ${commit}. ` +
      `Update that checkout first, or run ${PUBLISH} in a checkout of ${commit}.`,
  );
}
