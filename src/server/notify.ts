import { UsageError } from "../base/usage-error.js";
import type { Config } from "../config/config.js";
import { printable } from "../report/blocks.js";
import { findRun } from "../store/runs.js";
import { announcedKeys, saveAnnouncedKeys } from "../store/schedules.js";
import { untilWritable } from "../store/write-lock.js";
import { scheduleStates } from "./schedules.js";
import { searchFindings } from "./search-findings.js";
import type { Services } from "./services.js";

const LINES_MAX = 10;
const LINE_LENGTH_MAX = 300;
const FINDINGS_MAX = 10_000;
const TIMEOUT_MS = 10_000;

/** Something that is so now. It is announced once, and again only if it stops being so and comes back. */
interface Notice {
  key: string;
  text: string;
  path: string;
}

export function webhookUrl({ service }: Config): string | undefined {
  if (service.webhookUrlEnv === undefined) return undefined;
  const url = process.env[service.webhookUrlEnv] ?? "";
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new UsageError(`service.webhookUrlEnv names ${service.webhookUrlEnv}. Set that variable to the webhook's URL.`);
}

function findingNotices(services: Services): Notice[] {
  return searchFindings(services, { statuses: ["open", "regressed"], limit: FINDINGS_MAX }).items.map((finding) => ({
    key: `finding ${finding.id} ${finding.status}`,
    text: `${finding.status === "open" ? "New" : "Regressed"} in ${finding.comparison}: ${finding.title}`,
    path: `/findings/${encodeURIComponent(finding.id)}`,
  }));
}

function scheduleNotices(services: Services, now: Date): Notice[] {
  return scheduleStates(services, now).flatMap(({ name, nextAt, runId, problem, due, busy }) => {
    const notice = (key: string, text: string) => [
      {
        key: `schedule ${name} ${key}`,
        text: `The schedule "${name}" ${text}`,
        path: `/runs${runId ? `/${runId}` : ""}`,
      },
    ];
    if (problem) return notice(nextAt, `could not start: ${problem}`);
    if (!runId) return [];
    const unsaved = services.unsavedFailures.get(runId);
    if (unsaved) return notice(runId, `failed to run: ${unsaved}`);
    if (busy) return due ? notice(`${runId} late`, "is due, but its last run is still going.") : [];
    const report = findRun(services.store, runId)?.report;
    if (report?.run.status === "failed") return notice(runId, `failed to run: ${report.run.error}`);
    // Known findings may fail the night anyway, and must not hide that part of it went untested.
    if (report?.run.status === "finished" && report.reasons.length > 0) {
      return notice(runId, `did not test everything: ${report.reasons.join(" ")}`);
    }
    return [];
  });
}

/** Slack reads <…> as a link or a mention, and the servers that copy its format read @name as one. */
const asText = (text: string) =>
  printable(text)
    .slice(0, LINE_LENGTH_MAX)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("@", "@\u200b");

/** Posts what has become so since the last post. It throws if that fails, and the next call posts it again. */
export async function notify(services: Services, webhook: string, baseUrl: string, now = new Date()): Promise<void> {
  const notices = [...scheduleNotices(services, now), ...findingNotices(services)];
  const announced = announcedKeys(services.store);
  const news = notices.filter((notice) => !announced.has(notice.key));
  if (news.length === 0 && notices.length === announced.size) return;
  if (news.length > 0) {
    const lines = news.slice(0, LINES_MAX).map(({ text, path }) => `${asText(text)} <${baseUrl}${path}|Open>`);
    if (news.length > LINES_MAX) lines.push(`And <${baseUrl}/|${news.length - LINES_MAX} more>.`);
    await post(webhook, lines.join("\n"));
    services.log.info({ notices: news.length }, "notification sent");
  }
  await untilWritable(services.store);
  saveAnnouncedKeys(
    services.store,
    notices.map((notice) => notice.key),
  );
}

async function post(webhook: string, text: string): Promise<void> {
  // The address is the secret, so no error may quote it.
  const response = await fetch(webhook, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text, unfurl_links: false }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error) => {
    throw new Error(`The webhook could not be reached (${error.cause?.code ?? error.name}).`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The webhook answered ${response.status}.`);
}
